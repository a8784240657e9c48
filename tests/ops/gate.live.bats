#!/usr/bin/env bats
# The drop-in's command, run as SlurmUser before a real primary and a real standby.

load ../harness/cluster
load helpers

configure() {
    CLUSTER_NODES=${CLUSTER_NODES:-2} cluster_configure SlurmUser=slurm SlurmctldTimeout=4 \
        "SlurmctldPidFile=$CLUSTER/run/slurmctld.pid" CommunicationParameters=NoCtldInAddrAny \
        "SlurmctldHost=ctl(127.0.0.1)" "SlurmctldHost=spare(127.0.0.2)"
}

setup_file() {
    cluster_prepare
    echo "127.0.0.2 spare" >>/etc/hosts
    install -d -o slurm "$CLUSTER"/{run,spare-run}
    install -o slurm /dev/null "$CLUSTER/log/slurmctld.log"
    chown slurm: "$CLUSTER/state"
    cluster_install "$BUILD_DIR/slurm-statecheck"
    # Runs a command on the standby's host, which has a name and a pid file of its own.
    install /dev/stdin "$CLUSTER/bin/on-spare" <<'END'
#!/bin/sh
exec unshare --uts --mount sh -c 'hostname spare && mount --bind "$CLUSTER/spare-run" "$CLUSTER/run" && exec "$@"' - "$@"
END
    pre_start_script "$CLUSTER/bin" | install /dev/stdin "$CLUSTER/bin/pre-start"
    configure
}

teardown() {
    unhang_state
}

# pre_start [on-spare]
pre_start() {
    run "$@" setpriv --reuid=slurm --regid=slurm --init-groups env --chdir=/ sh "$CLUSTER/bin/pre-start"
}

assert_goes_on() {
    assert_status 0
    assert_output_has "Gate: The start goes on: $1"
}

damage_state() {
    cp -p "$CLUSTER/state/job_state" "$CLUSTER/job_state.good"
    truncate --size=-100 "$CLUSTER/state/job_state"
}

mend_state() {
    cp -p "$CLUSTER/job_state.good" "$CLUSTER/state/job_state"
}

@test "a first start goes on" {
    pre_start
    assert_goes_on "no job is at risk"
    controller_start
    nodes_start
}

@test "a healthy restart goes on, and keeps its jobs" {
    local running held
    running=$(submit --nodelist=cn2 --no-requeue --wrap 'sleep 600')
    held=$(submit --hold --wrap true)
    wait_for_job "$running" RUNNING
    controller_stop
    pre_start
    assert_goes_on "no job is at risk"
    controller_start
    job_is "$running" RUNNING
    job_is "$held" PENDING
    controller_stop
}

@test "damage stops the primary, which does refuse it, and the standby is named" {
    damage_state
    pre_start
    assert_status 1
    assert_output_has "STOPPED: slurmctld $(slurm_version) would refuse to start"
    assert_output_has "Stop slurmctld on spare now"
    assert_output_has "slurm-statecheck repair --in-place --conf $SLURM_CONF"
    controller_spawn
    wait_until 60 daemon_has_ended slurmctld
    grep -q "fatal: Incomplete job" "$CLUSTER/log/slurmctld.out"
}

@test "a root that may not read the state, as on NFS, checks it as SlurmUser" {
    local squashed=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    run "${squashed[@]}" slurm-statecheck
    assert_output_has "Permission denied"
    run "${squashed[@]}" slurm-statecheck --gate --prometheus "$CLUSTER/squashed.prom"
    assert_status 2
    assert_output_has job-record-unreadable
    assert_equal "$(stat --format=%U "$CLUSTER/squashed.prom")" root
}

@test "the same damage does not stop the standby, which does take it over" {
    pre_start on-spare
    assert_output_has CRITICAL
    assert_goes_on "this host is a standby"
    SLURM_STATECHECK_GATE_OPTIONS=--gate=strict pre_start on-spare
    assert_goes_on "this host is a standby"
    spawn spare on-spare slurmctld -D
    wait_until 60 grep -qi "running in background mode" "$CLUSTER/log/spare.out"
    wait_until 120 daemon_has_ended spare
    grep -q "fatal: Incomplete job" "$CLUSTER/log/spare.out"
}

@test "a gate that times out lets the start go on" {
    hang_state
    SLURM_STATECHECK_GATE_OPTIONS="--timeout=1 $HUNG/state" run sh "$CLUSTER/bin/pre-start"
    assert_output_has "gave up after 1 second"
    assert_goes_on "the check could not be made"
}

@test "a gate whose check is killed lets the start go on" {
    hang_state
    kill -STOP "$(daemon_pid fuse)" # a call that it has not yet taken can be interrupted
    spawn gate slurm-statecheck --gate --timeout=600 "$HUNG/state"
    wait_until 30 pgrep --parent "$(daemon_pid gate)"
    kill -KILL "$(pgrep --parent "$(daemon_pid gate)")"
    wait "$(daemon_pid gate)"
    grep -q "ended by signal 9" "$CLUSTER/log/gate.out"
    grep -q "The start goes on" "$CLUSTER/log/gate.out"
}

@test "an absent gate lets the start go on, and so does a release newer than it unless the state is damaged" {
    run as_user slurm sh -c "$(pre_start_script /nonexistent)"
    assert_status 0
    printf '#!/bin/sh\necho slurm 99.05.1\n' | install -D /dev/stdin "$CLUSTER/future/slurmctld"
    PATH=$CLUSTER/future:$PATH pre_start
    assert_status 1 # no release reads a file that is cut
    mend_state
    PATH=$CLUSTER/future:$PATH pre_start
    assert_output_has 99.05
    assert_goes_on ""
}

@test "a job killed by a removed node stops only the strict gate, and slurmctld does start" {
    mend_state
    CLUSTER_NODES=1 configure
    SLURM_STATECHECK_GATE_OPTIONS=--gate=strict pre_start
    assert_status 1
    assert_output_has job-node-unknown
    pre_start
    assert_goes_on "slurmctld will run"
    controller_start
    assert_equal "$(squeue --noheader --states=PENDING | wc -l)" 1
    controller_stop
}

@test "an accepted loss goes on, and the acceptance lapses" {
    rm "$CLUSTER"/state/job_state{,.old}
    pre_start
    assert_status 1
    export "${lines[-1]##* }"
    pre_start
    assert_goes_on "SLURM_STATECHECK_ACCEPT accepts"
    controller_start
    submit --hold --wrap true
    controller_stop
    damage_state
    pre_start
    assert_status 1
}

@test "a container's entrypoint becomes slurmctld, unless the state would harm it" {
    render slurm-statecheck-entrypoint "$CLUSTER/bin" | install /dev/stdin "$CLUSTER/bin/entrypoint"
    cp "$SLURM_CONF" "$CLUSTER/given.conf"
    local start=(setpriv --reuid=slurm --regid=slurm --init-groups env -u SLURM_CONF entrypoint slurmctld -D -f "$CLUSTER/given.conf")
    mend_state
    damage_state
    run timeout 30 "${start[@]}"
    assert_status 2
    assert_output_has STOPPED
    run entrypoint echo a repair can run
    assert_equal "$output" "a repair can run"

    mend_state
    spawn slurmctld "${start[@]}"
    wait_until 60 sinfo
    grep "Gate: The start goes on" "$CLUSTER/log/slurmctld.out"
    assert_equal "$(ps -o comm= -p "$(daemon_pid slurmctld)")" slurmctld
    controller_stop
}
