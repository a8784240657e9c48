#!/usr/bin/env bats
# A real controller with live nodes crashes on the state, and does not after the repair.

load ../harness/cluster
load helpers

setup_file() {
    cluster_start
}

setup() {
    STATE=$CLUSTER/state
    ! daemon_has_ended slurmctld || controller_start -c
}

# start_worker SBATCH-OPTION...: a job with a step, whose first task leaves its pid in work/pid.ID.
start_worker() {
    local id
    id=$(submit --output=/dev/null "$@" --wrap 'srun sh -c "echo \$\$ >pid.$SLURM_JOB_ID.\$SLURM_PROCID; exec sleep 900"')
    wait_until 90 test -s "$CLUSTER/work/pid.$id.0"
    echo "$id"
}

worker_has_ended() {
    has_ended "$(<"$CLUSTER/work/pid.$1.0")"
}

assert_alive() {
    local id
    for id; do
        job_is "$id" RUNNING && ! worker_has_ended "$id" || fail "job $id is $(job_state "$id")" || return
    done
}

fail_node() {
    timeout 20 scontrol update NodeName="$1" State=DOWN Reason=test
}

# A node that has registered since is back already.
resume_node() {
    scontrol update NodeName="$1" State=RESUME 2>/dev/null || sinfo --nodes="$1"
}

assert_crashes_when_node_fails() {
    rm "$CLUSTER/log/slurmctld.out"
    controller_spawn
    wait_until 60 controller_has_settled
    daemon_has_ended slurmctld || fail_node "$1" || true
    wait_until 60 daemon_has_ended slurmctld
    local status=0
    wait "$(daemon_pid slurmctld)" || status=$?
    assert_equal "signal $(kill -l "$status")" "signal SEGV"
}

repair_and_start() {
    run slurm-statecheck repair --in-place --json
    assert_status 0
    assert_json .verdict ok
    controller_start
    wait_until 60 nodes_have_registered
}

is_saved_as_completing() {
    slurm-statecheck dump --jobs "$1" | grep -q COMPLETING
}

has_left_the_nodes() {
    [[ -z $(find "$CLUSTER/spool" -type s -name "*_$1.*") ]]
}

# Cuts short the wait that follows a requeue. A node that still has a step of the job would drain.
run_now() {
    wait_until 90 has_left_the_nodes "$1"
    sleep 1 # and it refuses a launch in the second in which it ended the last run
    scontrol update JobId="$1" StartTime=now
    scontrol release "$1"
}

@test "the ticket's record: the job stays queued, and runs" {
    local bystander stuck waiting
    bystander=$(start_worker --nodelist=cn1)
    stuck=$(start_worker --nodelist=cn4)
    waiting=$(submit --hold --wrap true)
    kill -STOP "$(daemon_pid cn4)"
    scontrol requeuehold "$stuck"
    wait_until 60 is_saved_as_completing "$stuck"
    daemon_stop slurmctld KILL # from 25.05 a clean stop waits for the frozen node
    edit_job "$stuck" resources
    if [[ $(slurm-statecheck --json | jq -r ".findings[0].effect") == crashes ]]; then
        assert_crashes_when_node_fails cn4
        echo "# $(slurm_version) crashed on the ticket's record" >&3
    fi
    kill -CONT "$(daemon_pid cn4)"

    repair_and_start
    assert_actions "$stuck:cleared"
    job_is "$stuck" PENDING
    fail_node cn4
    resume_node cn4
    wait_until 90 worker_has_ended "$stuck"
    run_now "$waiting"
    wait_for_job "$waiting" COMPLETED
    assert_alive "$bystander"
    rm "$CLUSTER/work/pid.$stuck.0"
    run_now "$stuck"
    wait_until 150 test -s "$CLUSTER/work/pid.$stuck.0"
}

@test "a record that crashes every release: all jobs run on, and a node may fail" {
    local bystander victim waiting
    bystander=$(start_worker --nodelist='cn[1-2]')
    victim=$(start_worker --nodelist=cn3 --no-requeue)
    waiting=$(submit --hold --wrap true)
    controller_stop
    edit_job "$victim" resources.cpus_used
    assert_crashes_when_node_fails cn3

    remove_old_copies
    repair_and_start
    assert_actions "$victim:mended"
    assert_alive "$bystander"
    fail_node cn3
    wait_for_job "$victim" 'NODE_FAIL|COMPLETING'
    resume_node cn3
    run_now "$waiting"
    wait_for_job "$waiting" COMPLETED
    assert_alive "$bystander"

    controller_stop
    run slurm-statecheck undo
    assert_status 3
    assert_output_has "has been saved since the repair"
    controller_start
}

@test "the controller accepts every kind of treatment" {
    local lost requeued ended bare unnamed bystander homeless
    lost=$(start_worker --nodelist=cn1)
    requeued=$(start_worker --nodelist='cn[1-2]')
    ended=$(start_worker --nodelist='cn[1-2]' --no-requeue)
    bare=$(start_worker --nodelist=cn2)
    unnamed=$(start_worker --nodelist=cn2)
    bystander=$(start_worker --nodelist=cn1)
    homeless=$(submit --begin=now+1hour --wrap true)
    strigger --set --jobid="$lost" --fini --program=/bin/true
    controller_stop
    remove_old_copies
    edit_job "$requeued" resources.nhosts=1
    edit_job "$ended" resources.nhosts=1
    edit_job "$bare" details
    edit_job "$unnamed" job_state=77
    edit_job "$homeless" partition
    dd if=/dev/zero of="$STATE/job_state" bs=1 seek="$(record_of "$lost" .offset)" count=512 conv=notrunc status=none
    truncate -c -s -3 "$STATE"/{last_config_lite,last_tres}
    head -c 100 /dev/zero >"$STATE/resv_state"
    truncate -s -3 "$STATE/node_state"

    repair_and_start
    assert_actions "$requeued:requeued+held $ended:ended $bare:details-defaulted $unnamed:state-inferred $homeless:partition-guessed+held $lost:lost"
    local id saved
    for id in "$lost" "$requeued" "$ended"; do
        wait_until 90 worker_has_ended "$id"
    done
    assert_alive "$bare" "$unnamed" "$bystander"
    job_is "$ended" FAILED
    scontrol show job >/dev/null
    scancel "$bare"
    wait_for_job "$bare" CANCELLED

    rm "$CLUSTER/work/pid.$requeued.0"
    run_now "$requeued"
    run_now "$homeless"
    wait_for_job "$homeless" COMPLETED
    wait_until 150 test -s "$CLUSTER/work/pid.$requeued.0"
    saved=$(jq -r .lost_found <<<"$output")/job.$lost
    local variables
    mapfile -d '' variables <"$saved/export-file"
    id=$(env -i "${variables[@]}" sbatch --parsable --chdir="$CLUSTER/work" "$saved/script.sh")
    wait_until 90 test -s "$CLUSTER/work/pid.$id.0"
}
