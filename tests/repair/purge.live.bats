#!/usr/bin/env bats
# A controller that is killed after it has purged jobs, and before it has removed their directories.

load ../harness/cluster
load helpers

job_is_saved() {
    slurm-statecheck dump --json "$1" | jq --exit-status "any(.jobs[]; .job_id == $2)"
}

is_purged() {
    ! squeue --noheader --states=all --format=%i | grep -qx "$1"
}

# A submission makes the controller save.
save_once() {
    submit --hold --wrap true >"$CLUSTER/work/last"
    wait_until 60 job_is_saved "$CLUSTER/state/job_state" "$(<"$CLUSTER/work/last")"
}

# Jobs 2 and 3 are purged. A mount on each directory keeps slurmctld from removing it. work/queued
# is the state while they were pending, and work/first and work/second are the next two saves.
setup_file() {
    local state=$CLUSTER/state id
    cluster_prepare
    cluster_configure MinJobAge=2
    controller_start
    for id in 1 2 3; do
        assert_equal "$(submit --hold --wrap true)" $id
    done
    wait_until 60 job_is_saved "$state/job_state" 3
    cp "$state/job_state" "$CLUSTER/work/queued"
    for id in 2 3; do
        mount --bind -o ro "$state/hash.$id/job.$id" "$state/hash.$id/job.$id"
    done
    scancel 2 3
    wait_until 90 is_purged 3
    save_once
    cp -a "$state" "$CLUSTER/work/first"
    save_once
    daemon_stop slurmctld KILL
    umount "$state"/hash.*/job.[23]
    cp -a "$state" "$CLUSTER/work/second"
}

# use_save NAME
use_save() {
    STATE=$CLUSTER/state
    rm -rf "$STATE" && cp -a "$CLUSTER/work/$1" "$STATE"
}

assert_only_a_note() {
    run slurm-statecheck --json
    assert_findings job-directory-leftover:null:none
    assert_output_has "2,3"
    slurm-statecheck --gate=strict
}

@test "the gate lets it start, and the start keeps every job" {
    use_save second
    assert_only_a_note
    controller_start
    assert_equal "$(squeue --noheader --format=%i | sort -n | xargs)" "1 4 5"
    controller_stop
    [[ ! -e $STATE/hash.2/job.2 ]]
}

@test "the same when job_state.old still has the jobs as pending, and repair does not bring them back" {
    use_save first
    cp "$CLUSTER/work/queued" "$STATE/job_state.old"
    assert_only_a_note
    repair_to_out --drop-job 1
    assert_actions 1:dropped
}

@test "the repair of other damage takes no purged job from an old copy" {
    use_save second
    truncate -s -50 "$STATE/job_state"
    repair_to_out --from "$CLUSTER/work/queued"
    assert_status 0
    assert_json '[.jobs[].job_id | select(. < 4)]' '[]'
}

@test "with no older copy it is a warning, and repair saves the scripts" {
    use_save second
    remove_old_copies
    run slurm-statecheck --json
    assert_findings job-directory-unexplained:null:degraded
    repair_to_out
    assert_actions ""
    [[ -s $OUT.lost+found/job.2/script && ! -e $OUT/hash.2/job.2 ]]
}
