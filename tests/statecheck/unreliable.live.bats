#!/usr/bin/env bats
# State that changes, goes stale or answers slowly while it is read. FUSE stands in for NFS.

load ../harness/cluster
load helpers

setup_file() {
    cluster_prepare
}

setup() {
    use_state 22.05
    MOUNT=$CLUSTER/mount-$BATS_TEST_NUMBER
}

# mount_unreliable STALE_READS DELAY_MS
mount_unreliable() {
    skip_unless "needs FUSE, and libfuse3 at build time" test -c /dev/fuse -a -x "$BUILD_DIR/tests/statecheck/unreliable-fs"
    mkdir "$MOUNT"
    spawn fuse "$BUILD_DIR/tests/statecheck/unreliable-fs" "$STATE" "$MOUNT" "$@"
    wait_until 30 mountpoint --quiet "$MOUNT"
}

@test "a handle that goes stale in mid-read is read again" {
    mount_unreliable 5 0
    run slurm-statecheck --json "$MOUNT"
    assert_status 0
    assert_json '[.job_count, .findings]' '[18,[]]'
}

@test "a handle that stays stale gives no verdict, and no false one" {
    mount_unreliable 1000000 0
    run slurm-statecheck --json "$MOUNT"
    assert_status 3
    assert_output_has "Stale file handle"
}

@test "slow calls on job directories overlap" {
    mount_unreliable 0 20
    run slurm-statecheck "$MOUNT"
    assert_status 0
    (($(stat --format=%s "$MOUNT/peak-calls") > 1))
}

@test "the instant with no job_state raises no alarm, however long it lasts" {
    cp "$STATE/job_state" "$STATE/saved"
    # The steps of a save through 25.11, with the gap held open.
    spawn saver bash -c 'cd "$1" && while :; do
        cp saved job_state.new; ln -f job_state job_state.old; rm job_state; sleep 0.02
        ln job_state.new job_state; rm job_state.new; sleep 0.02; done' - "$STATE"
    for _ in {1..40}; do
        run slurm-statecheck --json "$STATE"
        assert_json '[.verdict, .job_count]' '["ok",18]'
    done
    daemon_stop saver
}
