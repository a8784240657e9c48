#!/usr/bin/env bats
# The story of SchedMD's ticket 8322, on any release, as if no rule knew its fault: a job's record
# is faulty, a node fails, the controller crashes, and it would do so after every start.

load helpers

@test "three commands bring the cluster back, and the other jobs run on" {
    queue_start
    controller_stop
    spoil_job 2
    rm "$STATE"/*.old
    controller_spawn_for_core
    wait_until 60 squeue
    daemon_stop cn2 KILL
    timeout 5 scontrol update NodeName=cn2 State=DOWN Reason=gone || true
    wait_until 60 daemon_has_ended slurmctld

    run slurm-statecheck postmortem --json "${PATIENCE[@]}" "$(no_rules)"
    assert_status 2
    assert_json '.crash | [.job_ids, .next_start]' '[[2],"fails-alike"]'
    run bash -c "$(jq --raw-output .crash.next_command <<<"$output") --json ${PATIENCE[*]}"
    assert_status 0
    assert_json '[.jobs[] | [.job_id, .code]]' '[[2,"rehearsal-culprit"]]'
    controller_start

    scontrol update NodeName=cn2 State=DOWN Reason=gone
    wait_for_job 2 'PENDING|COMPLETING|NODE_FAIL|FAILED'
    assert_equal "$(squeue --noheader --jobs=1,3 --format=%T | xargs)" "RUNNING RUNNING"
    has_steps 1 && has_steps 3
    wait_for_job "$(submit --nodelist=cn4 --wrap true)" COMPLETED
}
