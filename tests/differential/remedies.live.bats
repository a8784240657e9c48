#!/usr/bin/env bats
# Live remedies of the findings on job records, tried on a controller that holds such a record.

load ../harness/cluster
load ../statecheck/helpers

setup_file() {
    CLUSTER_NODES=1 cluster_start
}

setup() {
    STATE=$CLUSTER/state
}

has_step() {
    squeue --noheader --steps --jobs="$JOB" --format=%i | grep -qF "$JOB.$1"
}

# restart_with PATH CHANGE...: the running controller gets a record of $JOB with these changes.
restart_with() {
    controller_stop
    "$BUILD_DIR/tests/differential/mutate" "$STATE/job_state" "$STATE/job_state" "$JOB" "$@"
    run slurm-statecheck --json
    controller_start
}

assert_cured_by_scancel() {
    scancel "$JOB"
    wait_for_job "$JOB" CANCELLED
    controller_stop
    run slurm-statecheck
    assert_status 0
    controller_start
}

@test "scancel cures a pending job without details" {
    JOB=$(submit --hold --wrap true)
    restart_with details.multi_core clear
    assert_findings "job-details-missing:$JOB:degraded"
    assert_cured_by_scancel
}

@test "a null variable crashes the controller at launch, and scancel averts that" {
    JOB=$(submit --hold --wrap true)
    restart_with details.env_sup add
    assert_findings "job-variable-missing:$JOB:crashes"
    scontrol release "$JOB"
    wait_until 60 daemon_has_ended slurmctld
    controller_start -c

    JOB=$(submit --hold --wrap true)
    restart_with details.env_sup add
    scancel "$JOB"
    wait_for_job "$JOB" CANCELLED
    controller_stop
    run slurm-statecheck --json
    assert_findings "job-variable-missing:$JOB:degraded"
    controller_start -c
}

@test "a schedule with no minutes crashes the controller when its job ends" {
    JOB=$(submit --hold --wrap true)
    restart_with details.cron add bit_flags number=0x400000
    assert_json '[.findings[] | "\(.code):\(.effect)"] | unique[]' job-schedule-invalid:crashes
    controller_stop
    "$BUILD_DIR/tests/differential/mutate" "$STATE/job_state" "$STATE/job_state" "$JOB" priority number=1 state_reason clear
    controller_spawn
    wait_until 90 daemon_has_ended slurmctld
    grep "_job_complete: JobId=$JOB " "$CLUSTER/log/slurmctld.out"
    controller_start -c
}

@test "scancel cures two steps with one number" {
    JOB=$(submit --ntasks=2 --wrap 'srun --exact -n1 sleep 600 & srun --exact -n1 sleep 600')
    wait_until 60 has_step 1
    restart_with 'steps[3].step_number' number=0
    assert_json '.findings[0].code' step-id-duplicate
    assert_cured_by_scancel
}
