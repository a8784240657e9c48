#!/usr/bin/env bats
# The seal: nothing gets out, it has limits, and without it nothing runs.

load helpers

@test "a site whose every program and script leaves marks shows none" {
    # It builds a site of its own.
    TRIAGE_ISOLATED='' SITE_ACCOUNTING='' "$BATS_TEST_DIRNAME/marks" 3 3>&-
}

prepare() {
    [[ -e $CLUSTER/kept ]] || { site_prepare && site_keep; }
    site_restore
}

without_namespaces() {
    setpriv --bounding-set=-sys_admin --inh-caps=-sys_admin "$@"
}

@test "without namespaces nothing runs, and the health check says so once" {
    prepare
    lua "io.open('$CLUSTER/work/ran', 'w')"
    run without_namespaces slurm-statecheck rehearse
    assert_status 3
    assert_output_has "UNKNOWN: the rehearsal could not be made"
    assert_output_has "root may not make namespaces here"

    local watch=(slurm-statecheck watch --rehearse --memory "$BATS_TEST_TMPDIR/memory")
    run without_namespaces "${watch[@]}"
    assert_status 0
    assert_output_has "changes to the configuration are not being rehearsed: root may not"
    conf MinJobAge=60
    run without_namespaces "${watch[@]}"
    assert_equal "$status $output" "0 "
    [[ ! -e $CLUSTER/work/ran ]]
}

@test "another user cannot rehearse on the live state" {
    prepare
    run as_user alice slurm-statecheck rehearse
    assert_status 3
    assert_output_has "only root or slurm can rehearse on the live state"
}

@test "memory is bounded, and a host that is short of it is left alone" {
    prepare
    lua 'local all = {}; while true do all[#all + 1] = string.rep("x", 1000000) .. #all end'
    rehearse --memory-limit 100M
    assert_status 3
    assert_output_has "slurmctld passed the limit of 100.0 MiB"

    sed 's/^MemAvailable:.*/MemAvailable: 102400 kB/' /proc/meminfo >"$BATS_TEST_TMPDIR/meminfo"
    mount --bind "$BATS_TEST_TMPDIR/meminfo" /proc/meminfo
    rehearse
    umount /proc/meminfo
    assert_status 3
    assert_output_has "this host is short of memory"
}

@test "a script that runs as root has no way to the host's kernel, devices or processes" {
    prepare
    sed -i 's/^SlurmUser=.*/SlurmUser=root/' "$SLURM_CONF"
    install /dev/stdin "$CLUSTER/bin/probe" <<'END'
#!/bin/sh
echo "oom $(cat /proc/self/oom_score_adj)"
echo "devices $(ls /dev | xargs)"
echo "links $(ip -oneline link show up | cut -d: -f2 | xargs)"
echo "programs $(cat /proc/[0-9]*/comm | grep -c bats)"
echo "writable $(awk '$4 !~ /^ro/ && $1 != "scratch" { print $2 }' /proc/self/mounts | xargs)"
echo "remount $(mount -o remount,rw /etc 2>/dev/null && echo works)"
echo "tracer $(ls /proc/1/fd/3/ 2>/dev/null)"
echo "munge $(unmunge </run/cluster/work/credential >/dev/null 2>&1; echo $?)"
END
    munge --no-input >"$CLUSTER/work/credential"
    lua "error((io.popen('$CLUSTER/bin/probe'):read('*a'):gsub('\\n', '|')))"
    rehearse
    assert_refusal "oom 1000|devices fd full null random rehearsal shm stderr stdin stdout urandom zero|links lo|programs 0|writable |remount |tracer |munge 14|"
}

@test "a crash dumps no core" {
    prepare
    lua "os.execute('kill -SEGV \$PPID; sleep 600')"
    cd "$CLUSTER/work"
    ulimit -S -c hard
    rehearse
    assert_json '[.rehearsal.outcome, .rehearsal.signal]' '["crashes",11]'
    assert_equal "$(find "$CLUSTER" -name 'core*')" ""
}
