#!/usr/bin/env bats
# job_state against its older copy and the job directories.

load helpers

directory_of() {
    echo "$STATE/hash.$(($1 % 10))/job.$1"
}

@test "an empty directory is a first start" {
    run slurm-statecheck --json "$BATS_TEST_TMPDIR"
    assert_status 0
    assert_json '[.findings, .job_count]' '[[],0]'
}

@test "job_state.old stands in through 24.11, and is checked in its turn" {
    use_state 22.05 invalid-job-state
    mv "$STATE/job_state" "$STATE/job_state.old"
    run slurm-statecheck --json "$STATE"
    assert_json '[.findings[] | select(.code | startswith("job-")) | .code + " " + .file] | join(",")' \
        "job-field-invalid job_state.old,job-state-missing job_state"
}

@test "from 25.05, job_state.old does not stand in" {
    use_state 24.11 job-state-empty
    run slurm-statecheck "$STATE"
    assert_status 1
    run slurm-statecheck --json --target 25.05 "$STATE"
    assert_findings job-state-missing:null:loses-jobs
}

@test "a job_state.new with no job_state is waited for, and then is no substitute" {
    use_state 26.05
    mv "$STATE/job_state" "$STATE/job_state.new"
    run slurm-statecheck "$STATE"
    assert_status 2
    assert_output_has "job_state.new is whole"
}

@test "a cut between two records is betrayed by the job directories" {
    use_state 22.05
    local later array
    later=$(job_named later)
    array=$(record_of "$(job_named sweep)" .array_job_id)
    truncate --size "$(record_of "$later" .offset)" "$STATE/job_state"
    run slurm-statecheck --json "$STATE"
    assert_status 2
    assert_json '[.findings[] | select(.code == "job-directory-orphaned") | .job_id]' "[$array,$later]"
}

@test "a directory newer than the last save is only a warning" {
    use_state 22.05
    poke 23 '\0\0\0\0\x60\0\0\0' # saved long ago, so no controller is about to save it
    mkdir "$STATE/hash.1/job.5001"
    run slurm-statecheck --json "$STATE"
    assert_findings job-directory-unsaved:null:degraded
    assert_output_has 5001
}

@test "a pending job's empty script or missing environment, by release" {
    local job
    use_state 19.05
    job=$(job_named held)
    : >"$(directory_of "$job")/script"
    run slurm-statecheck --json "$STATE"
    assert_findings "job-script-unusable:$job:kills-jobs"
    assert_output_has "job.$job/script is empty"

    use_state 20.02
    rm "$(directory_of "$job")/environment"
    run slurm-statecheck --json "$STATE"
    assert_findings "job-script-unusable:$job:refuses-to-start"
}

@test "a running job's missing script is a warning, and a finished job's is nothing" {
    use_state 22.05
    rm -r "$(directory_of "$(job_named finished)")"
    run slurm-statecheck "$STATE"
    assert_status 0
    rm -r "$(directory_of "$(job_named gpu)")"
    run slurm-statecheck --json "$STATE"
    assert_findings running-job-script-missing:null:degraded
}

@test "a start with -c loses every job" {
    use_state 22.05
    run slurm-statecheck --json --slurmctld-options=-c "$STATE"
    assert_findings start-discards-jobs:null:loses-jobs
}

# Adds the directory of a job $LAST that was submitted after all the others, and before the save.
add_last_directory() {
    use_state 22.05
    LAST=$(slurm-statecheck dump --json "$STATE" | jq '[.jobs[].job_id] | max + 1')
    poke 31 "$(printf '%08x' $((LAST + 1)) | sed 's/../\\x&/g')" # the id sequence
    mkdir -p "$(directory_of "$LAST")"
}

@test "a directory that no record follows is a loss, unless there was time for a purge" {
    add_last_directory
    run slurm-statecheck --json "$STATE"
    assert_findings "job-directory-orphaned:$LAST:loses-jobs"

    poke 23 "$(printf '%016x' $(($(date +%s) - 700)) | sed 's/../\\x&/g')" # long after job_state.old
    printf '\0\0\0\0\x60\0\0\0' | dd of="$STATE/job_state.old" bs=1 seek=23 conv=notrunc status=none
    run slurm-statecheck --json "$STATE"
    assert_findings job-directory-unexplained:null:degraded
    sed -i 's/^MinJobAge=.*/MinJobAge=0/' "$STATE/../slurm.conf"
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_findings "job-directory-orphaned:$LAST:loses-jobs"

    rm "$STATE/job_state.old"
    run slurm-statecheck --json "$STATE"
    assert_findings "job-directory-orphaned:$LAST:loses-jobs"
}

@test "the directory of a job that job_state.old has as finished is only a note" {
    use_state 22.05
    remove_record "$(job_named finished)"
    run slurm-statecheck --json "$STATE"
    assert_status 0
    assert_findings job-directory-leftover:null:none
}
