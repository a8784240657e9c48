#!/usr/bin/env bats
# repair --rehearse, with every rule ignored unless a test says otherwise.

load helpers

setup_file() {
    queue_keep
}

setup() {
    queue_restore
    cd "$BATS_TEST_TMPDIR" || return
}

repair() {
    run slurm-statecheck repair --rehearse --json "${PATIENCE[@]}" "$(no_rules)" "$@"
}

jobs_but() {
    slurm-statecheck dump --json | jq ".jobs[] | select(.job_id != $1) | del(.offset)"
}

assert_actions() {
    assert_status 0
    assert_json '[.rehearsal.outcome, (.jobs[] | [.job_id, .code, .actions])]' "[\"starts\",[$1,\"rehearsal-culprit\",$2]]"
}

@test "the mildest rung that passes is written, no other job changes, and undo takes it back" {
    spoil_job 2
    cp "$STATE/job_state" spoiled
    jobs_but 2 >others
    repair --in-place
    assert_actions 2 '["details-defaulted"]'
    assert_equal "$(jobs_but 2)" "$(<others)"
    slurm-statecheck undo
    cmp spoiled "$STATE/job_state"
}

@test "a value that no fix knows is taken from an older copy, and the plan changes nothing" {
    cp -a "$STATE"/job_state{,.old}
    edit_job 3 comment text=poison
    cp -a "$STATE" before
    repair --slurmctld "$(failing_slurmctld 'has poison && exit 1')"
    assert_actions 3 '["part-restored"]'
    diff --recursive before "$STATE"
}

@test "a faulty step goes, and its job stays" {
    edit_job 1 'steps[2].name' text=poison
    repair --output repaired --slurmctld "$(failing_slurmctld 'has poison && exit 1')"
    assert_actions 1 '["steps-dropped"]'
    assert_equal "$(slurm-statecheck dump --json --jobs 1 repaired | jq '.jobs[0].steps | length')" 2
}

@test "a job that no rung cures is dropped, and its script is kept" {
    repair --in-place --slurmctld "$(failing_slurmctld 'has waiter && exit 1')"
    assert_actions 4 '["dropped"]'
    grep --recursive --quiet 'sleep 86400' "$(jq --raw-output .lost_found <<<"$output")"
}

@test "another file is treated" {
    truncate --size=-3 "$STATE/last_config_lite"
    cp "$STATE/job_state" before
    repair --in-place
    assert_status 0
    assert_json '[.rehearsal.outcome, .jobs, [.files[].name]]' '["starts",[],["last_config_lite"]]'
    cmp before "$STATE/job_state"
}

@test "nothing is written while slurmctld still fails" {
    spoil_job 2
    conf TopologyPlugin=topology/absent
    cp -a "$STATE" before
    repair --in-place
    assert_status 3
    assert_output_has "the cause is not in the state"
    diff --recursive before "$STATE"
    run slurm-statecheck repair --rehearse --in-place "${PATIENCE[@]}"
    assert_status 3
    diff --recursive before "$STATE"
}

@test "with the rules, their repair is rehearsed, and a healthy state is left alone" {
    run slurm-statecheck repair --rehearse --in-place "${PATIENCE[@]}"
    assert_status 0
    assert_equal "${lines[0]}" "There is nothing to repair."
    spoil_job 2
    run slurm-statecheck repair --rehearse --in-place --json "${PATIENCE[@]}"
    assert_status 0
    assert_json '[.rehearsal.starts, .jobs[].job_id]' '[3,2]'
}
