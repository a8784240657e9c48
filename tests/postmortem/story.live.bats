#!/usr/bin/env bats
# The story of SchedMD's ticket 8322, on any release, as if no rule knew its fault: a job's record
# is faulty, a node fails, the controller crashes, and it would do so after every start.

load helpers

@test "three commands bring the cluster back, and the other jobs run on" {
    queue_start
    local job others
    job=$(job_id secret-name-2) others=("$(job_id secret-name-1)" "$(job_id secret-name-3)")
    controller_stop
    spoil_job "$job"
    rm "$STATE"/*.old
    controller_spawn_for_core
    wait_until 60 controller_has_settled
    daemon_stop cn2 KILL
    timeout 5 scontrol update NodeName=cn2 State=DOWN Reason=gone || true # it may be dead already
    wait_until 60 daemon_has_ended slurmctld

    run slurm-statecheck postmortem --json "${PATIENCE[@]}" "$(no_rules)"
    assert_status 2
    assert_json '.crash | [.job_ids, .next_start]' "[[$job],\"fails-alike\"]"
    run bash -c "$(jq --raw-output .crash.next_command <<<"$output") --json ${PATIENCE[*]}"
    assert_status 0
    assert_json '[.jobs[] | [.job_id, .code]]' "[[$job,\"rehearsal-culprit\"]]"
    controller_start

    scontrol update NodeName=cn2 State=DOWN Reason=gone
    wait_for_job "$job" 'PENDING|COMPLETING|NODE_FAIL|FAILED'
    for job in "${others[@]}"; do
        job_is "$job" RUNNING
        has_steps "$job"
    done
    wait_for_job "$(submit --nodelist=cn4 --wrap true)" COMPLETED
}
