#!/usr/bin/env bats
# Stops a repair and an undo at each call that changes the disk, in turn. Nothing may be lost.

load helpers

setup() {
    needs_command strace
    use_state 22.05 job-state-hole
    # Two files to replace, one to remove and a job directory to set aside; little else, for speed.
    remove_old_copies
    rm "$STATE"/{assoc,fed,last_tres,part,qos,trigger}*
    truncate -s -3 "$STATE"/{resv_state,last_config_lite}
    settle
    CASE=${STATE%/*} OLD=$BATS_TEST_TMPDIR/old NEW=$BATS_TEST_TMPDIR/new
    cp -a "$CASE" "$OLD"
    slurm-statecheck repair --in-place "$STATE" >/dev/null
    settle
    cp -a "$CASE" "$NEW"
}

start_from() {
    rm -rf "$CASE"
    cp -al "$1" "$CASE"
}

# is_as_in CASE NAME
is_as_in() {
    [[ ! -e $STATE/$2 && ! -e $1/state/$2 ]] || diff -r "$STATE/$2" "$1/state/$2" &>/dev/null
}

assert_each_file_old_or_new() {
    local name
    for name in job_state resv_state last_config_lite hash.5/job.5; do
        is_as_in "$OLD" $name || is_as_in "$NEW" $name || fail "$name is neither old nor new" || return
    done
}

assert_undo_restores() {
    slurm-statecheck undo "$STATE" >/dev/null 2>&1 || true # there may be nothing to undo
    assert_same_tree "$OLD/state" "$STATE"
}

assert_repair_finishes() {
    slurm-statecheck repair --in-place "$STATE" >/dev/null 2>&1
    assert_same_tree "$NEW/state" "$STATE"
    local scripts=("$STATE".repairs/*/lost+found/job.5/script)
    cmp "$OLD/state/hash.5/job.5/script" "${scripts[-1]}"
    settle
}

# interrupt_each START FAULT "CALL..." COMMAND...
interrupt_each() {
    local call n
    for call in $3; do
        for ((n = 1; ; n++)); do
            start_from "$1"
            interrupt "$call" "$2" $n "${@:4}" || break
            echo "at $call $n"
            assert_each_file_old_or_new
            rm -rf "$OUT.half" && cp -al "$CASE" "$OUT.half"
            assert_undo_restores
            start_from "$OUT.half"
            assert_repair_finishes
            assert_undo_restores
        done
        ((n > 1)) || fail "there was no $call to interrupt"
    done
}

@test "a repair killed at each write, sync and rename can be undone, or run again" {
    interrupt_each "$OLD" signal=KILL "write fsync /^rename" repair --in-place
}

@test "an undo killed at each write, sync and rename can be run again, or repaired" {
    interrupt_each "$NEW" signal=KILL "write fsync /^rename" undo
}

@test "a repair whose disk is full at each write loses nothing" {
    interrupt_each "$OLD" error=ENOSPC write repair --in-place
}

@test "the backup is synced before the first file is replaced" {
    start_from "$OLD"
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -y -o "$OUT" -e trace=fsync,/^rename \
        slurm-statecheck repair --in-place "$STATE"
    run sed '/^rename.*statecheck-draft/q' "$OUT"
    local synced
    for synced in before/job_state before/hash.5/job.5/script lost+found/job.5/script state.repairs draft.job_state; do
        grep -q "^fsync(.*$synced>" <<<"$output" || fail "$synced was not synced"
    done
}
