#!/usr/bin/env bats
# slurm-statecheck's units, manual page and completion, before their real consumers.

load helpers

# completions WORD...: what bash offers for the last word.
completions() {
    # shellcheck source=../../contrib/completion/slurm-statecheck
    source "$SOURCE_DIR/contrib/completion/slurm-statecheck"
    COMP_WORDS=(slurm-statecheck "$@") COMP_CWORD=$#
    _slurm_statecheck slurm-statecheck
    echo "${COMPREPLY[*]}"
}

@test "systemd accepts the service, the timer and the drop-in" {
    needs_command systemd-analyze
    cd "$BATS_TEST_TMPDIR"
    # shellcheck disable=SC2094 # it reads the template in etc/
    render slurm-statecheck.service "$BUILD_DIR" >slurm-statecheck.service
    cp "$SOURCE_DIR/etc/slurm-statecheck.timer" .
    printf '[Service]\nExecStart=/bin/true\n' >slurmctld.service
    mkdir slurmctld.service.d
    cp "$BUILD_DIR/etc/slurm-statecheck-gate.conf" slurmctld.service.d
    run systemd-analyze verify --man=no ./slurm-statecheck.{service,timer} ./slurmctld.service
    assert_status 0
    refute_output_has slurm
    SYSTEMD_LOG_LEVEL=debug run systemd-analyze verify --man=no ./slurmctld.service
    assert_output_has "slurm-statecheck --gate"
}

@test "mandoc accepts the manual page, and it has every command and option" {
    needs_command mandoc
    local page=$BUILD_DIR/docs/man/slurm-statecheck.8 command option
    mandoc -Tlint -Wwarning "$page"
    for command in $(completions ''); do
        grep -qx "\.It Cm $command" "$page" || fail "the page lacks $command"
        for option in $(completions "$command" --); do
            grep -qE "^\.It .*Fl ${option#-}( |\$)" "$page" || fail "the page lacks $option"
        done
    done
}

@test "bash completes commands, options and codes" {
    assert_equal "$(completions d)" "dump diff"
    assert_equal "$(completions --g)" --gate
    assert_equal "$(completions --gate =)" strict
    assert_equal "$(completions watch --snap)" "--snapshot-dir --snapshots"
    assert_equal "$(completions explain job-resources-m)" job-resources-missing
    assert_equal "$(completions --ignore = clock-skew,job-id-)" clock-skew,job-id-duplicate
    assert_equal "$(completions --conf '')" ""
}

@test "the packages have the program's version" {
    local version
    read -r _ version _ < <(slurm-statecheck --version)
    assert_equal "$(sed -n '1s/.*(\(.*\)).*/\1/p' "$SOURCE_DIR/contrib/debian/changelog")" "$version"
    assert_equal "$(sed -n 's/^Version: *//p' "$SOURCE_DIR/contrib/rpm/slurm-triage.spec")" "$version"
}
