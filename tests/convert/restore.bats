#!/usr/bin/env bats
# Jobs' files in snapshots, and `slurm-statecheck restore`.

load ../repair/helpers

setup() {
    use_state 24.11
    SNAPSHOTS=$BATS_TEST_TMPDIR/snapshots
    PLACES=(--memory "$BATS_TEST_TMPDIR/memory" --snapshot-dir "$SNAPSHOTS")
}

# snapshot [SECOND]: as if slurmctld had saved again, with this as the last byte of its time.
snapshot() {
    [[ -z ${1:-} ]] || poke 30 "\x$1"
    slurm-statecheck watch "${PLACES[@]}" --snapshots 3 "$STATE"
}

lose_state() {
    cp -a "$STATE" "$STATE.lost"
    find "$STATE" -mindepth 1 -delete
}

restore() {
    run slurm-statecheck restore --json "${PLACES[@]}" "$@" "$STATE"
}

@test "a job's files are stored once for all snapshots, unless they change" {
    snapshot 01
    echo "echo another job" >>"$STATE/hash.4/job.4/script"
    snapshot 02
    cd "$SNAPSHOTS" && set -- snapshot-*
    assert_equal "$(find "$2"/{scripts,environments} -type f -links 1)" "$2/scripts/4"
    cmp "$2/scripts/4" "$STATE/hash.4/job.4/script"
    cmp "$1/scripts/4" "$CORPUS/24.11/basic/state/hash.4/job.4/script"
    cmp "$2/environments/5" "$STATE/hash.5/job.5/environment"
}

@test "a link in place of a job's file or directory is not followed" {
    echo secret >"$BATS_TEST_TMPDIR/script"
    cp "$STATE/hash.5/job.5/environment" "$BATS_TEST_TMPDIR"
    ln -sf "$BATS_TEST_TMPDIR/script" "$STATE/hash.4/job.4/script"
    rm -r "$STATE/hash.5/job.5" && ln -s "$BATS_TEST_TMPDIR" "$STATE/hash.5/job.5"
    run snapshot
    assert_output_has "lacks some of the jobs' scripts"
    run grep -rl secret "$SNAPSHOTS"
    assert_status 1
}

@test "without room for the scripts, the snapshot has the state files, and the health check says so" {
    needs_root
    truncate --size=20M "$STATE/hash.4/job.4/environment"
    mkdir "$SNAPSHOTS"
    # shellcheck disable=SC2016 # for the inner shell
    run unshare --mount sh -c 'mount -t tmpfs -o size=100M,mode=700 tmpfs "$0" && "$@"; ls "$0"/*/job_state' \
        "$SNAPSHOTS" slurm-statecheck watch "${PLACES[@]}" --snapshots 3 "$STATE"
    assert_status 0
    assert_output_has "lacks some of the jobs' scripts: the disk has"
}

@test "the state comes back with its scripts, and what may have run since is held" {
    local pending running
    pending=$(job_named dependent) running=$(job_named two-steps)
    snapshot
    lose_state
    restore
    assert_json .applied false
    assert_equal "$(ls -A "$STATE")" ""
    restore --in-place
    assert_status 0
    assert_json ".jobs[] | select(.job_id == $pending) | [.code, .actions[]] | join(\" \")" "may-have-run held"
    assert_json ".jobs[] | select(.job_id == $running) | [.code, .actions[]] | join(\" \")" "may-have-ended held"
    assert_equal "$(record_of "$running" '[.state, .priority] | join(" ")')" "RUNNING 0"
    assert_same_tree --exclude=job_state --exclude='*.old' "$STATE.lost" "$STATE"
    assert_equal "$(stat --format=%a "$STATE"/hash.4/job.4/{.,script,environment} | xargs)" "700 700 600"
    run slurm-statecheck --json "${PLACES[@]}" "$STATE"
    assert_json '[.verdict, .job_count]' '["ok",18]'
}

@test "the job ids go on past all that may have been used" {
    snapshot
    poke 31 '\x00\x10\x00\x00'
    slurm-statecheck watch "${PLACES[@]}" "$STATE"
    lose_state
    restore --next-job-id 5000
    assert_status 3
    assert_output_has "at least 1048576"
    restore --output "$OUT"
    assert_equal "$(slurm-statecheck dump --json "$OUT" | jq '.job_id_sequence | . > 1048576 + 30000 and . < 67043328')" true
    restore --in-place --next-job-id 2000000
    assert_equal "$(slurm-statecheck dump --json "$STATE" | jq .job_id_sequence)" 2000000
}

@test "a snapshot of the first format is restored, and its pending jobs without scripts are ended" {
    use_state 22.05
    tar --extract --no-same-owner --directory "$BATS_TEST_TMPDIR" --file "$SOURCE_DIR/tests/ops/watch-1.tar.xz"
    run slurm-statecheck restore --json --from "$SNAPSHOTS"/snapshot-* --output "$OUT"
    assert_status 0
    assert_json ".jobs[] | select(.job_id == $(job_named dependent)) | [.code, .actions[]] | join(\" \")" "script-not-kept ended"
    assert_equal "$(slurm-statecheck --json "$OUT" | jq .job_count)" 18
}

@test "it replaces no state, and refuses with the cause what is no sound snapshot" {
    restore --in-place
    assert_output_has "there is no snapshot"
    snapshot
    before=$(listing "$STATE")
    restore --in-place
    assert_status 3
    assert_output_has "has a job_state"
    assert_equal "$(listing "$STATE")" "$before"
    lose_state
    restore --from "$STATE.lost"
    assert_output_has "is not a snapshot"
    truncate --size=-9 "$SNAPSHOTS"/*/job_state
    restore --in-place
    assert_output_has "cannot be used"
    assert_equal "$(ls -A "$STATE")" ""
}
