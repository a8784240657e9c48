#!/usr/bin/env bats
# The memory and the snapshot that the health check of commit ca4d9dc wrote. It ran twice on the
# healthy state of 22.05, the second time with the damage invalid-job-state.

load helpers

setup() {
    use_state 22.05
    cd "$BATS_TEST_TMPDIR" || return
    tar --extract --no-same-owner --file "$BATS_TEST_DIRNAME/watch-1.tar.xz"
}

@test "the memory still knows the finding that it reported" {
    use_damage invalid-job-state
    run slurm-statecheck watch --memory watch.json "$STATE"
    assert_status 2
    refute_output_has Changed
    use_healthy_jobs
    run slurm-statecheck watch --memory watch.json "$STATE"
    assert_output_has "Recovered: the saved state is ok again. It had been critical since 2026-12-27"
}

@test "the snapshot passes the check, and diff and repair use it" {
    slurm-statecheck snapshots/snapshot-*
    slurm-statecheck diff --snapshot-dir snapshots "$STATE"
    rm "$STATE"/job_state.old
    truncate --size=-3000 "$STATE/job_state"
    slurm-statecheck repair --snapshot-dir snapshots --output repaired "$STATE"
    run slurm-statecheck --json repaired
    assert_json '[.verdict, .job_count]' '["ok",18]'
}

@test "the snapshot shows that an empty directory has lost its state" {
    find "$STATE" -mindepth 1 -delete
    run slurm-statecheck --json --snapshot-dir snapshots "$STATE"
    assert_findings state-vanished:null:loses-jobs
}
