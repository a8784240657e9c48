# For the tests of repair, on a state in $STATE.

# shellcheck source=../statecheck/helpers.bash
source "${BASH_SOURCE[0]%/*}/../statecheck/helpers.bash"

export TMPDIR=${BATS_TEST_TMPDIR:-${TMPDIR:-/tmp}}
OUT=${BATS_TEST_TMPDIR:-}/out

# edit_job ID EDIT...: see spoil.c.
edit_job() {
    "$BUILD_DIR/tests/repair/spoil" "$STATE/job_state" "$@"
}

remove_old_copies() {
    rm -f "$STATE"/*.old
}

# Spares a repair in place its wait for files that may still be changing.
settle() {
    touch -c -d '1 hour ago' "$STATE"/*
}

# repair_to_out [OPTION...]: runs it with --json.
repair_to_out() {
    rm -rf "$OUT" "$OUT.lost+found"
    run slurm-statecheck repair --json --output "$OUT" "$@" "$STATE"
}

# assert_actions EXPECTED: the last run's jobs, as "ID:ACTION+ACTION ...".
assert_actions() {
    assert_json '[.jobs[] | "\(.job_id):\(.actions | join("+"))"] | join(" ")' "$1"
}

# repaired ID FILTER: what jq makes of that job's record in $OUT.
repaired() {
    STATE=$OUT record_of "$@"
}

assert_same_tree() {
    diff -r "$@" >&2
}

# listing DIR: every entry with its owner, mode and content.
listing() {
    (cd "$1" && find . -mindepth 1 -printf '%p %U:%G %m\n' | sort && find . -type f -exec cksum {} + | sort -k3)
}

# pause_a_repair CALL:when=N [OPTION...]: starts a repair in place that stops after its Nth CALL.
# With $PAUSE_PATH, only calls that name that file count.
pause_a_repair() {
    needs_command strace
    rm -f "$OUT.trace"
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o "$OUT.trace" ${PAUSE_PATH:+-P "$PAUSE_PATH"} \
        -e trace="${1%%:*}" -e inject="$1:signal=STOP" \
        slurm-statecheck repair --in-place "${@:2}" "$STATE" >"$OUT" 2>&1 3>&- &
    TRACER=$!
    wait_until 60 grep -q 'stopped by' "$OUT.trace"
}

# pause_once_job_state_is_replaced [OPTION...]
pause_once_job_state_is_replaced() {
    PAUSE_PATH=.statecheck-draft.job_state pause_a_repair /^rename:when=1 "$@"
}

# resume_the_repair [SIGNAL]: sets $status and $output, as `run` does.
# shellcheck disable=SC2034,SC2120
resume_the_repair() {
    kill "-${1:-CONT}" "$(ps -o pid= --ppid "$TRACER" | tr -d ' ')"
    status=0
    wait "$TRACER" || status=$?
    output=$(<"$OUT")
}

# interrupt CALL FAULT N COMMAND...: fails if the command makes fewer than N such calls.
interrupt() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o "$OUT" -e trace="$1" -e inject="$1:$2:when=$3" \
        slurm-statecheck "${@:4}" "$STATE" >/dev/null 2>&1 &
    wait $! 2>/dev/null || true
    settle
    grep -qE 'INJECTED|killed by' "$OUT"
}
