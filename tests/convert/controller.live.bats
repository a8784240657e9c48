#!/usr/bin/env bats
# The installed slurmctld on converted and on restored state.

load ../harness/cluster
load jobs

setup_file() {
    cluster_prepare
    chown slurm: "$CLUSTER/state"
    mount -t tmpfs -o mode=755 tmpfs /var/lib
    CLUSTER_NODES=1 cluster_configure SlurmUser=slurm "SlurmctldPidFile=$CLUSTER/log/slurmctld.pid" \
        BatchStartTimeout=1 MessageTimeout=3
    controller_start
    nodes_start
}

statecheck() {
    slurm-statecheck "$@" --ignore state-filesystem-volatile
}

@test "it loads the corpus of every other release, and shows the same jobs" {
    skip_unless "convert starts at 22.05" slurm_at_least 22.05
    run python3 -B "$BATS_TEST_DIRNAME/controllers.py"
    assert_status 0
    assert_output_has " loads right"
}

@test "after a restore, running jobs run on, nothing runs twice, and no id is used again" {
    local on ended waiting later
    on=$(counted on) ended=$(counted ended)
    waiting=$(counted waiting "--dependency=afterok:$ended")
    wait_until_it_runs "$on"
    wait_until_it_runs "$ended"
    controller_stop
    statecheck watch --snapshots 1
    controller_start
    finish ended "$ended"
    finish waiting "$waiting"
    later=$(counted later --hold)
    controller_stop
    rm -r "$CLUSTER/state"

    run statecheck restore --in-place
    assert_status 0
    assert_equal "$(find "$CLUSTER/state" ! -user slurm)" ""
    controller_start
    # slurmctld misses a job only at a registration that comes after both timeouts.
    sleep 5
    daemon_stop cn1
    node_start cn1
    wait_for_job "$ended" PENDING
    finish on "$on"
    assert_equal "$(squeue --noheader --format=%Q | xargs)" "0 0"
    assert_runs on 1
    assert_runs ended 1
    assert_runs waiting 1
    (($(counted new --hold) > later))
    scontrol update "JobId=$waiting" Dependency=
    scontrol release "$waiting"
    wait_for_job "$waiting" COMPLETED
}
