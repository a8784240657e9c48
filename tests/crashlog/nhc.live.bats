#!/usr/bin/env bats
# The NHC check and `doctor`, beside a real slurmd, in the environment that NHC really gives them.

load ../harness/crashlog

setup_file() {
    CLUSTER_NODES=1 crashlog_cluster_start
    cp "$SLURM_CONF" "$CLUSTER/kept.conf"
    # The file that `make install` would install, for a prefix that is not on NHC's PATH.
    local configured
    configured=$(grep -oP 'COMMAND:-\K[^}]*' "$BUILD_DIR/contrib/nhc/slurm-crashlog.nhc")
    [[ $configured == /*/slurm-crashlog ]]
    sed "s|$configured|$CLUSTER/bin/slurm-crashlog|" "$BUILD_DIR/contrib/nhc/slurm-crashlog.nhc" >"$CLUSTER/check.nhc"
}

setup() {
    cp "$CLUSTER/kept.conf" "$SLURM_CONF"
    crashlog_configure capture=exit
}

# slurmd gives its HealthCheckProgram no variable but SLURMD_NODENAME. NHC then sets this PATH and
# -f, and its die() drains the node with this eval.
nhc() {
    env -i SLURMD_NODENAME=cn1 "ASAN_OPTIONS=$ASAN_OPTIONS" /bin/bash -c '
        export PATH=/sbin:/usr/sbin:/bin:/usr/bin
        set -f
        drain() { echo "drained $1: $2"; }
        die() { local status=$1; shift; eval drain "'\''cn1'\''" "'\''$*'\''"; exit "$status"; }
        source "$1"
        check_slurm_crashlog' nhc "$CLUSTER/check.nhc"
}

# Prints the path of a copy of the plugin that says it is built for Slurm 99.11.
plugin_of_another_release() {
    mkdir -p "$BATS_TEST_TMPDIR/other"
    cc -shared -x c -o "$BATS_TEST_TMPDIR/other/crashlog.so" - <<<'const unsigned plugin_version = 0x630b00;'
    echo "$BATS_TEST_TMPDIR/other/crashlog.so"
}

restart_node() {
    daemon_stop cn1
    spawn cn1 "$@" -N cn1
    wait_until 60 grep -q 'slurmd started' "$CLUSTER/log/cn1.out"
}

@test "a healthy node passes, also while the store cannot be written" {
    nhc
    crashlog_configure capture=exit dir=/proc/store
    nhc
}

@test "a broken node is drained, whatever the reason has in it" {
    crashlog_configure capture=exit "spool=/proc/it's"
    run nhc
    assert_status 1
    assert_output_has 'drained cn1: check_slurm_crashlog: This node cannot record crashes properly: cannot create /proc/it"s'
}

@test "the plugin is compared with the running slurmd, not with the one on PATH" {
    printf '#!/bin/sh\necho slurm 99.11.0\n' | install /dev/stdin "$BATS_TEST_TMPDIR/slurmd"
    PATH=$BATS_TEST_TMPDIR:$PATH slurm-crashlog doctor --node-only

    echo "optional $(plugin_of_another_release) helper_dir=$CRASHLOG_HELPERS" >"$CLUSTER/plugstack.conf"
    PATH=$BATS_TEST_TMPDIR:$PATH run slurm-crashlog doctor --node-only
    assert_status 1
    assert_output_has "built for Slurm 99.11, and does not know the running slurmd $(slurm_version | cut -d. -f1,2)."
}

@test "slurm.conf is read as Slurm reads it" {
    mv "$CLUSTER/plugstack.conf" "$CLUSTER/stack #1"
    sed -i '/^PlugStackConfig/d; s/^ClusterName=test/ClusterName = "Test"/' "$SLURM_CONF"
    echo 'Include %c.conf' >>"$SLURM_CONF"
    printf 'PlugStackConfig=\\\n"%s/stack \\#1"\n' "$CLUSTER" >"$CLUSTER/test.conf"
    scontrol show config >/dev/null
    slurm-crashlog doctor --node-only
    nhc
}

@test "a line that Slurm passes over does not count" {
    sed -i s/^optional/Optional/ "$CLUSTER/plugstack.conf"
    run slurm-crashlog doctor --node-only
    assert_status 1
    assert_output_has "does not list crashlog.so"
    printf 'optional %s\r\n' "$CRASHLOG_PREFIX/lib/slurm/crashlog.so" >"$CLUSTER/plugstack.conf"
    run slurm-crashlog doctor --node-only
    assert_status 1
    assert_output_has CRLF
}

@test "the slurm.conf is the one that slurmd was given with -f" {
    restart_node env -u SLURM_CONF slurmd -Df "$SLURM_CONF"
    nhc
    restart_node env SLURM_CONF=/etc/passwd slurmd -D "-f$SLURM_CONF"
    nhc
}

@test "with no slurmd running, the installed one is asked" {
    daemon_stop cn1
    printf '#!/bin/sh\necho slurm 99.11.0\n' | install /dev/stdin "$BATS_TEST_TMPDIR/slurmd"
    PATH=$BATS_TEST_TMPDIR:$PATH run slurm-crashlog doctor --node-only
    assert_status 1
    assert_output_has "and does not know the installed slurmd 99.11"
}
