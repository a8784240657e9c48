#!/usr/bin/env bats
# The variety of real sites. What the seal changes must cause no finding, and must hide none.

load helpers

setup_file() {
    site_start
    site_stop
    site_keep
    cp /etc/hosts "$CLUSTER/hosts.kept"
}

setup() {
    site_restore
    hostname ctl
    rm -rf /run/systemd
}

# unit LINE...: the [Service] of a unit that the site wrote.
unit() {
    mkdir -p /run/systemd/system
    printf '%s\n' '[Service]' "$@" >/run/systemd/system/slurmctld.service
}

@test "a standby, linked paths, masked programs and a script's own files cause no finding" {
    mv "$CLUSTER/state" "$CLUSTER/work/real-state"
    ln -s work/real-state "$CLUSTER/state"
    ln -sf missing.log "$CLUSTER/log/linked.log"
    sed -i "s|^SlurmctldHost=.*|SlurmctldHost=first(192.0.2.1)\nSlurmctldHost=ctl(127.0.0.1)|" "$SLURM_CONF"
    conf SlurmctldParameters=enable_configless SlurmctldDebug=quiet SlurmdTimeout=1 \
        {Prolog,Epilog}Slurmctld=/bin/false JobCompType=jobcomp/filetxt "JobCompLoc=$CLUSTER/log/linked.log"
    lua 'assert(io.popen("hostname"):read() == "first")' \
        'local name = os.tmpname(); os.execute("echo kept >" .. name); assert(io.open(name):read() == "kept")'
    rehearse
    assert_clean_start
    rehearse_as_slurm
    assert_clean_start
    [[ ! -e $CLUSTER/log/missing.log ]]
    rm -r "$CLUSTER/work/real-state"
}

@test "a file that SlurmUser may not write, or a program that is missing, still stops the start" {
    lua "assert(io.open('$CLUSTER/etc/submit.log', 'a'))"
    rehearse
    assert_refusal "submit.log: Permission denied"
    rehearse_as_slurm
    assert_refusal "submit.log: Permission denied"

    site_restore
    conf JobCompType=jobcomp/filetxt "JobCompLoc=$CLUSTER/etc/jobs.txt"
    rehearse
    assert_refusal "jobs.txt: Permission denied"

    if slurm_at_least 24.11; then
        site_restore
        conf "PrologSlurmctld=$CLUSTER/absent"
        rehearse
        assert_refusal PrologSlurmctld
    fi

    site_restore
    chown root "$CLUSTER/state"
    rehearse
    assert_refusal "Incorrect permissions on state save loc"
}

@test "a port that another program has is taken in the seal too" {
    spawn squatter python3 -c 'import socket, time; s = socket.create_server(("", 6817)); print(flush=True); time.sleep(600)'
    wait_until 60 test -s "$CLUSTER/log/squatter.out"
    rehearse
    daemon_stop squatter
    assert_refusal "Address already in use"
}

@test "a host that is no SlurmctldHost fails for the live state, and not for a copy" {
    hostname laptop
    rehearse
    assert_refusal "not a valid controller"

    cp -R "$CLUSTER/kept" "$BATS_TEST_TMPDIR/copy"
    cd "$BATS_TEST_TMPDIR/copy"
    sed -i "s|$CLUSTER|/absent/site|; s/NodeAddr=[^ ]*//; s/ctl(.*)/ctl/; s/^SlurmUser=.*/SlurmUser=stranger/" slurm.conf
    rehearse --conf slurm.conf state
    assert_clean_start
}

@test "the unit's user, options and environment are those of the start" {
    lua 'error(os.getenv("SITE") .. " " .. tostring(os.getenv("CALLER")) .. " " .. io.popen("id -run"):read())'
    unit User=slurm Environment=SITE=set "ExecStart=$SLURM_PREFIX/sbin/slurmctld -D"
    CALLER=present rehearse
    assert_refusal "set nil slurm"

    site_restore
    unit User=alice "ExecStart=$SLURM_PREFIX/sbin/slurmctld -D"
    rehearse
    assert_json .rehearsal.outcome refuses

    unit "ExecStart=$SLURM_PREFIX/sbin/slurmctld -D -Q"
    rehearse
    assert_json .rehearsal.outcome refuses
}

@test "a release that is only unpacked runs with its own libraries and plugins" {
    local tree=$BATS_TEST_TMPDIR/private plugins
    plugins=$(ldd "$SLURM_PREFIX/sbin/slurmctld" | grep -oP '/\S+(?=/libslurmfull)')
    install -d -m 700 "$tree"
    mkdir -p "$tree"/usr/{bin,sbin,lib64}
    cp "$SLURM_PREFIX/sbin/slurmctld" "$tree/usr/sbin"
    cp "$SLURM_PREFIX"/bin/{scontrol,scancel} "$tree/usr/bin"
    cp -R "$plugins" "$tree/usr/lib64"
    rehearse --slurmctld "$tree/usr/sbin/slurmctld"
    assert_clean_start
    rm "$tree"/usr/lib64/*/job_submit_lua.so
    rehearse --slurmctld "$tree/usr/sbin/slurmctld"
    assert_refusal job_submit/lua
}

@test "a first start, through a wrapper, makes its directory only in the seal" {
    conf "StateSaveLocation=$CLUSTER/work/new"
    sed -i "\|^StateSaveLocation=$CLUSTER/state|d" "$SLURM_CONF"
    printf '#!/bin/sh\n%s/sbin/slurmctld "$@"\n' "$SLURM_PREFIX" | install /dev/stdin "$CLUSTER/bin/wrapper"
    rehearse --slurmctld "$CLUSTER/bin/wrapper"
    assert_json '[.rehearsal.outcome, .rehearsal.version]' "[\"starts\",\"$(slurm_version)\"]"
    [[ ! -e $CLUSTER/work/new ]]
}

@test "auth/slurm and JWT keys work under systemd's options, and an open key is refused" {
    slurm_at_least 23.11 || skip "this release has no auth/slurm"
    head -c 1024 /dev/urandom | install -m 600 -o slurm /dev/stdin "$CLUSTER/slurm.key"
    head -c 32 /dev/urandom | install -m 600 -o slurm /dev/stdin "$CLUSTER/state/jwt_hs256.key"
    sed -i '/^AuthType/d' "$SLURM_CONF"
    conf AuthType=auth/slurm CredType=cred/slurm AuthAltTypes=auth/jwt
    unit User=slurm "ExecStart=$SLURM_PREFIX/sbin/slurmctld --systemd"
    rehearse
    assert_clean_start
    rehearse_as_slurm
    assert_clean_start
    [[ ! -e /run/slurmctld ]]
    chmod 644 "$CLUSTER/slurm.key"
    rehearse
    assert_refusal "key file is insecure"
}

@test "a script that needs a server makes the rehearsal unknown, not critical" {
    lua 'assert(io.popen("bash -c \"head -1 </dev/tcp/127.0.0.1/3306\""):read())'
    rehearse
    assert_status 3
    assert_output_has "the seal refused it a connection to 127.0.0.1, port 3306"
}

@test "the health check rehearses once for each change, and reports an edit until it is mended" {
    watch() { run slurm-statecheck watch --rehearse --memory "$BATS_TEST_TMPDIR/memory" --timeout 600; }
    lua "if io.open('$CLUSTER/work/broken') then error('broken') end"
    watch
    assert_equal "$status $output" "0 "
    touch "$CLUSTER/work/broken"
    watch
    assert_equal "$status $output" "0 "

    echo "# an edit" >>"$CLUSTER/partitions.conf"
    watch
    assert_status 2
    assert_output_has "Changed:"
    assert_output_has rehearsal-refused
    watch
    assert_equal "$status $output" "2 "
    rm "$CLUSTER/work/broken"
    watch
    assert_status 0
    assert_output_has "Recovered:"
}
