#!/usr/bin/env bats
# Effects and remedies that the table of findings states, tried on the real controller with live nodes.

load ../harness/cluster
load helpers

setup_file() {
    cluster_start
}

setup() {
    STATE=$CLUSTER/state
    if daemon_has_ended slurmctld; then
        controller_start -c
    fi
}

start_job_with_step() {
    JOB=$(submit --nodes=2 --wrap 'srun sleep 600')
    wait_until 60 has_steps "$JOB"
}

@test "no resources: a new step does no harm, and scancel on the running controller cures it" {
    start_job_with_step
    controller_stop
    remove_resources "$JOB"
    survives_missing_resources || skip "this Slurm does not start on such a record"
    controller_start
    run slurm-statecheck --json
    assert_findings "job-resources-missing:$JOB:degraded"
    assert_json '.findings[0].live_remedy | contains("scancel '"$JOB"'")' true
    run timeout 30 srun --jobid="$JOB" --overlap --ntasks=1 printenv SLURM_JOB_ID
    [[ ${lines[-1]} != "$JOB" ]]
    scancel "$JOB"
    wait_for_job "$JOB" CANCELLED
    controller_stop
    run slurm-statecheck
    assert_status 0
}

@test "an unusable script: scancel cures it, and a launch stops the controller" {
    JOB=$(submit --hold --wrap true)
    local other
    other=$(submit --hold --wrap true)
    controller_stop
    : >"$STATE/hash.$((JOB % 10))/job.$JOB/script"
    : >"$STATE/hash.$((other % 10))/job.$other/script"
    controller_start
    scancel "$JOB"
    controller_stop
    controller_start
    run slurm-statecheck --json
    assert_findings "job-script-unusable:$other:refuses-to-start"
    scontrol release "$other"
    wait_until 60 daemon_has_ended slurmctld
    grep "fatal: .*JobId=$other" "$CLUSTER/log/slurmctld.out"
}

@test "a damaged file: the running controller's next save mends it" {
    JOB=$(submit --hold --wrap true)
    wait_until 60 slurm-statecheck dump --jobs "$JOB"
    truncate --size -20 "$STATE/job_state"
    run slurm-statecheck
    assert_status 2
    controller_stop
    run slurm-statecheck
    assert_status 0
}
