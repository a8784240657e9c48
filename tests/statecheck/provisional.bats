#!/usr/bin/env bats
# A release that is known only from Slurm's development branch.

load helpers

setup() {
    CORPUS=$EXTRAS use_state 26.11/basic
}

@test "its state is read, and the report says that this is provisional" {
    run slurm-statecheck --json "$STATE"
    assert_status 0
    assert_json '[.release, .job_count, any(.not_checked[]; contains("provisional"))]' '["26.11",18,true]'
    assert_equal "$(record_of "$(job_named two-steps)" '[.alloc_partition, .steps[-1].launch_sent] | map(. != null) | all')" true
}

@test "a file that does not decode is unknown, and repair refuses it" {
    local file
    for file in job_state node_state; do
        setup
        truncate --size=-30 "$STATE/$file"
        cp "$STATE/$file" "$BATS_TEST_TMPDIR/cut"
        run slurm-statecheck --json "$STATE"
        assert_status 3
        assert_json '[.findings[] | [.code, .file]]' "[[\"check-failed\",\"$file\"]]"
        run slurm-statecheck --gate=strict "$STATE"
        assert_status 0
        run slurm-statecheck repair --in-place --controllers-stopped "$STATE"
        assert_status 3
        assert_output_has "its format has changed"
        cmp "$STATE/$file" "$BATS_TEST_TMPDIR/cut"
    done
}

@test "a fault in a record that decodes is found" {
    remove_resources "$(job_named two-steps)"
    run slurm-statecheck --json "$STATE"
    assert_json '[.findings[].code]' '["job-resources-missing"]'
}

@test "it reads three releases back, and damage in their files is damage" {
    use_state 25.05 job-state-cut
    run slurm-statecheck --json --target 26.11 "$STATE"
    assert_status 2
    assert_json '.findings[0].code' job-record-unreadable
    use_state 24.11
    run slurm-statecheck --json --target 26.11 "$STATE"
    assert_json '.findings[0].code' state-too-old
}

@test "a running job's own partition counts, wherever its list has it" {
    mutant 26.11/basic two-steps alloc_partition text=gone
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_findings "job-partition-unknown:$JOB:kills-jobs"
    mutant 26.11/basic two-steps partition text=gone,batch
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_json '[.findings[].effect] - ["degraded", "none"]' '[]'
}
