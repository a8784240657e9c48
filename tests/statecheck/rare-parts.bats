#!/usr/bin/env bats
# Faults in the parts of a record that few jobs have, and their repair.

load ../repair/helpers

@test "an identity that the loader rejects is borrowed, or else dropped" {
    local change
    for change in 'identity.uid number=99' 'identity.gid number=99' 'identity.gids array=1,2,3,4,5'; do
        # shellcheck disable=SC2086 # a path and its change
        mutant 24.11 held identity add identity.group_names add identity.gids array=1 $change
        assert_findings "job-identity-invalid:$JOB:refuses-to-start"
    done
    repair_to_out
    assert_actions "$JOB:part-restored"
    remove_old_copies
    repair_to_out
    assert_actions "$JOB:mended"
    assert_equal "$(repaired "$JOB" .identity)" null
}

@test "a schedule that never comes, unless that field is a star" {
    local change
    for change in 'minute clear' 'hour bitmap=25:0x1000000' 'month bitmap=13:0x0001' 'day_of_month bitmap=8:0x02'; do
        mutant 24.11/features cron "details.cron.${change% *}" "${change#* }"
        assert_findings "job-schedule-invalid:$JOB:crashes"
    done
    repair_to_out
    assert_actions "$JOB:part-restored"
    remove_old_copies
    repair_to_out
    assert_actions "$JOB:mended"
    mutant 24.11/features cron details.cron.day_of_week clear
    assert_findings ""
}

@test "more ports than a step or a job counts" {
    mutant 22.05/features resized 'steps[2].resv_port_cnt' number=1
    assert_findings "job-ports-miscounted:$JOB:crashes"
    repair_to_out
    assert_equal "$(repaired "$JOB" '.steps[2].resv_port_cnt')" 2
    mutant 24.11 two-steps resv_ports text=30000-30003,30007 resv_port_cnt number=4
    assert_findings "job-ports-miscounted:$JOB:crashes"
    repair_to_out
    assert_equal "$(repaired "$JOB" .resv_port_cnt)" 5
}

@test "tasks that an arbitrary layout does not place stop only a job of 25.11 or later" {
    mutant 25.05/features arbitrary details.num_tasks number=4
    run slurm-statecheck --target 25.11 "$STATE"
    assert_status 0
    mutant 25.11/features arbitrary details.num_tasks number=4
    assert_findings "job-field-invalid:$JOB:refuses-to-start"
}

@test "from 23.11.5 the loader renews a job's old protocol, but not its steps'" {
    mutant 23.11 two-steps start_protocol_ver number=0x2400
    assert_findings "job-protocol-too-old:$JOB:kills-jobs"
    run slurm-statecheck --target 23.11.5 "$STATE"
    assert_status 0
    mutant 24.11 two-steps 'steps[2].start_protocol_ver' number=0x2400
    assert_findings "job-protocol-too-old:$JOB:kills-jobs"
}

@test "a list of dependencies cannot be null, as a list of steps can" {
    use_state 24.11
    local job
    job=$(job_named held)
    spoil "$job" steps '\xff\xff\xff\xfe'
    run slurm-statecheck "$STATE"
    assert_status 0
    spoil "$job" details.dependencies '\xff\xff\xff\xfe'
    run slurm-statecheck --json "$STATE"
    assert_findings "job-record-unreadable:$job:refuses-to-start"
}

@test "a job that was being purged is dropped from 20.02.4, and kept before" {
    mutant 20.02 cancelled job_id number=0xfffffffe
    local outcome='.findings[] | select(.code == "job-unlinked") | .outcome | split(" ")[1]'
    run slurm-statecheck --json --target 20.02.3 "$STATE"
    assert_json "$outcome" keeps
    run slurm-statecheck --json --target 20.02.4 "$STATE"
    assert_json "$outcome" drops
}

@test "a share of a GPU from before 23.11 crashes every later release, so the job is requeued" {
    CORPUS=$EXTRAS use_state 23.02/features
    local mps shards
    mps=$(job_named mps) shards=$(job_named shards)
    run slurm-statecheck --json --target 23.11.11 "$STATE"
    assert_findings "job-gres-shares-missing:$mps:crashes job-gres-shares-missing:$shards:crashes"
    repair_to_out --target 23.11.11
    assert_equal "$(repaired "$mps" .state) $(repaired "$shards" .state)" "PENDING PENDING"
}

@test "shares that an upgrade left out are worked out, for the job and its steps" {
    local paths=('gres_requested[0].device_counts' 'gres_allocated[0].device_counts'
        'gres_allocated[0].step_device_counts' 'steps[2].gres_allocated[0].device_counts')
    local path changes=()
    for path in "${paths[@]}"; do
        changes+=("${path}[0].has_counts" number=0)
    done
    mutant 24.11/features mps "${changes[@]}"
    assert_findings "job-gres-shares-missing:$JOB:crashes"
    remove_old_copies
    repair_to_out
    assert_actions "$JOB:mended"
    cmp "$OUT/job_state" "$EXTRAS/24.11/features/state/job_state"
}
