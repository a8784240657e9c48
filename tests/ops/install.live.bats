#!/usr/bin/env bats
# Each way to install, then both main jobs with nothing but what was installed. See `make check-packages`.

load machine

setup_file() {
    machine_prepare
    CLUSTER_NODES=1 cluster_configure
    controller_start
    nodes_start
    echo 'int main(int argc, char **argv) { return *argv[argc]; }' | cc -g -x c -o "$CLUSTER/bin/solver" -
}

# run_both_jobs PREFIX
run_both_jobs() {
    cd /
    hash -r
    assert_equal "$(command -v slurm-statecheck)" "$1/bin/slurm-statecheck"
    use_state 20.02 completing-no-resources
    run slurm-statecheck "$STATE"
    assert_status 2
    slurm-statecheck repair --output "$STATE.repaired" "$STATE"
    slurm-statecheck "$STATE.repaired"
    slurm-statecheck

    grep ^optional "$1/share/slurm-triage/crashlog-plugstack.conf" >"$CLUSTER/plugstack.conf"
    slurm-crashlog init-store
    daemon_stop cn1
    node_start cn1
    local job
    job=$(as_user alice sbatch --parsable --wrap "srun $CLUSTER/bin/solver")
    wait_for_job "$job" FAILED
    wait_until 60 as_user alice slurm-crashlog info "$job"
    run as_user alice slurm-crashlog list --json --jobs "$job"
    assert_json '.crashes[0] | [.signal, .cause, .frames[0].function]' '["SIGSEGV","null-pointer","main"]'
    slurm-crashlog doctor
    rm "$CLUSTER/plugstack.conf"
}

# install_from DIR: builds and installs, and then takes the source away.
install_from() {
    (cd "$1" && ./configure --quiet "--with-slurm=$SLURM_PREFIX" && make -s -j"$(nproc)" && make -s install)
    mv "$1" "$1.gone"
}

# uninstall_from DIR
uninstall_from() {
    mv "$1.gone" "$1"
    make -s -C "$1" uninstall
    assert_equal "$(find /run/overlay/usr/upper/local -type f)" ""
}

@test "lintian reports no error" {
    lintian --fail-on error "$PACKAGES"/*.deb
}

@test "no package depends on Slurm" {
    local package
    for package in "$PACKAGES"/*.deb; do
        dpkg-deb --field "$package" Depends Pre-Depends Breaks Conflicts
    done >"$BATS_TEST_TMPDIR/needs"
    rpm --query --requires --conflicts --package "$PACKAGES"/*.rpm >>"$BATS_TEST_TMPDIR/needs"
    grep -q json-c "$BATS_TEST_TMPDIR/needs"
    assert_equal "$(grep -oE '[a-z-]*slurm[a-z-]*' "$BATS_TEST_TMPDIR/needs" | grep -vE '^slurm-(crashlog|statecheck|triage)')" ""
}

@test "the RPMs hold the same programs and samples as the Debian packages" {
    local name kept='/(bin|libexec|slurm|systemd|share/slurm-triage)/.*[^/]$'
    for name in slurm-statecheck slurm-crashlog slurm-crashlog-plugin; do
        assert_equal \
            "$(rpm --query --queryformat '[%{FILEMODES:perms} %{FILENAMES}\n]' --package "$PACKAGES/$name"-[0-9]*.rpm |
                grep ^- | grep -E "$kept" | sed 's|.*/||' | sort)" \
            "$(dpkg-deb --contents "$PACKAGES/$name"_*.deb | grep ^- | grep -E "$kept" | sed 's|.*/||' | sort)"
    done
}

@test "the Debian packages turn nothing on, and run both jobs" {
    dpkg --install "$PACKAGES"/*.deb
    assert_equal "$(cd /run/overlay/etc/upper && find . -path '*slurm*')" ""
    run_both_jobs /usr
    dpkg-query --show --showformat='${Package}\n' "slurm-statecheck*" "slurm-crashlog*" "slurm-triage*" | xargs dpkg --purge
    [[ ! -e /usr/libexec/slurm-triage && ! -e /usr/share/slurm-triage ]]
}

@test "make install from the release tarball runs both jobs" {
    mkdir "$BATS_TEST_TMPDIR/source"
    tar -xf "$TARBALL" -C "$BATS_TEST_TMPDIR/source" --strip-components=1
    install_from "$BATS_TEST_TMPDIR/source"
    run_both_jobs /usr/local
    uninstall_from "$BATS_TEST_TMPDIR/source"
}

@test "make install from a clone by URL runs both jobs" {
    skip_unless "needs a git checkout" git -C "$SOURCE_DIR" rev-parse HEAD
    local clone=$BATS_TEST_TMPDIR/clone
    git clone --quiet "file://$SOURCE_DIR" "$clone"
    (cd "$clone" && autoreconf -i)
    install_from "$clone"
    run_both_jobs /usr/local
    uninstall_from "$clone"
}

@test "the tarball lacks no file of the repository" {
    skip_unless "needs a git checkout" git -C "$SOURCE_DIR" rev-parse HEAD
    assert_equal "$(comm -23 <(git -C "$SOURCE_DIR" ls-files | grep -v '^\.' | sort) \
        <(tar -tf "$TARBALL" | cut -d/ -f2- | sort))" ""
}
