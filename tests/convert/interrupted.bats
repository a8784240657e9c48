#!/usr/bin/env bats
# Kills a conversion and a restore at each call that changes the disk, in turn.

load ../repair/helpers

setup() {
    needs_command strace
    use_state 24.11
    remove_old_copies
    rm "$STATE"/{assoc,fed,last_tres,part,qos,trigger}* # for speed
    settle
    CASE=${STATE%/*} OLD=$BATS_TEST_TMPDIR/old NEW=$BATS_TEST_TMPDIR/new
}

# kill_each CHECK COMMAND...: CHECK runs after each kill.
kill_each() {
    local call n
    cp -a "$CASE" "$OLD"
    slurm-statecheck "${@:2}" "$STATE" >/dev/null
    mv "$CASE" "$NEW"
    for call in write fsync /^rename; do
        for ((n = 1; ; n++)); do
            rm -rf "$CASE" && cp -al "$OLD" "$CASE"
            interrupt "$call" signal=KILL $n "${@:2}" || break
            echo "at $call $n"
            "$@"
        done
        ((n > 1)) || fail "there was no $call to interrupt"
    done
}

converts_and_undoes() {
    local file
    for file in "$STATE"/*_*; do
        cmp -s "$file" "$OLD/state/${file##*/}" || cmp "$file" "$NEW/state/${file##*/}"
    done
    slurm-statecheck "$@" "$STATE" >/dev/null 2>&1
    assert_same_tree "$NEW/state" "$STATE"
    settle
    slurm-statecheck undo "$STATE" >/dev/null
    assert_same_tree "$OLD/state" "$STATE"
}

restores() {
    [[ -e $STATE/job_state ]] || slurm-statecheck "$@" "$STATE" >/dev/null
    assert_same_tree --exclude='.statecheck*' "$NEW/state" "$STATE"
}

@test "a conversion killed at each write, sync and rename can be run again, and undone" {
    kill_each converts_and_undoes convert --in-place --target 23.11
}

@test "a restore killed at each write, sync and rename has no job_state yet, and can be run again" {
    slurm-statecheck watch --memory "$OUT.memory" --snapshot-dir "$OUT.snapshots" --snapshots 1 "$STATE"
    find "$STATE" -mindepth 1 -delete
    find "$OUT.snapshots" -name '[0-9]*' ! -name 4 -delete # for speed
    kill_each restores restore --in-place --snapshot-dir "$OUT.snapshots" --next-job-id 99
}
