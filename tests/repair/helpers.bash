# For the tests of repair, on a state in $STATE.

# shellcheck source=../statecheck/helpers.bash
source "${BASH_SOURCE[0]%/*}/../statecheck/helpers.bash"

export TMPDIR=${BATS_TEST_TMPDIR:-${TMPDIR:-/tmp}}
OUT=${BATS_TEST_TMPDIR:-}/out

# edit_job ID EDIT...: see spoil.c.
edit_job() {
    "$BUILD_DIR/tests/repair/spoil" "$STATE/job_state" "$@"
}

forget_spares() {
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
