#!/usr/bin/env bats
# Every rule of the catalog fires. docs/developing.md says how to write a line of cases/.

load ../harness/corpus
load edits

CANNOT_RUN=77

setup_file() {
    # Not under bats' own directory, which SlurmUser could not search.
    WORK=$(mktemp -d /var/tmp/findings.XXXXXX)
    TEMPORARY=$(mktemp -d /tmp/findings.XXXXXX)
    export WORK TEMPORARY
    chmod 755 "$WORK" "$TEMPORARY"
}

teardown_file() {
    chmod -R u+rwX "$WORK"
    rm -rf "$WORK" "$TEMPORARY"
}

# run_case TARGET EDIT: prints the check's report.
run_case() (
    trap - DEBUG # bats' tracing of each command would double the time
    local release=${1%.*} options=()
    cd "$(mktemp -d -p "$WORK")" && chmod 755 . || exit
    [[ $2 =~ ^(from|asking)\  ]] || from "$release"
    eval "$2" >&2 || exit
    slurm-statecheck --json --target "$1" --conf slurm.conf "${options[@]}" state || (($? <= 3))
)

# Prints a JSON object for each case, and after it the report or null.
run_cases() {
    local code effect target edit status
    while read -r code effect target edit; do
        [[ $code && $code != \#* ]] || continue
        printf '{"code":"%s","effect":"%s","target":"%s"}\n' "$code" "$effect" "$target"
        status=0
        if [[ $target != live ]]; then
            run_case "$target" "$edit" </dev/null || status=$?
            [[ $status != "$CANNOT_RUN" || -z ${CI:-} ]] || status=1
        elif grep -qF "$code" "$SOURCE_DIR/$edit"; then
            status=$CANNOT_RUN
        else
            status=1
        fi
        case $status in
        0) ;;
        "$CANNOT_RUN") echo null ;;
        *) echo '{"findings":[]}' && echo "the edit failed: $edit" >&2 ;;
        esac
    done
}

# faults RULES RESULTS: prints the cases that went wrong, and the rules that none fired.
faults() {
    jq --slurp --raw-output --rawfile rules "$1" --from-file "$BATS_TEST_DIRNAME/unfired.jq" "$2"
}

@test "each case raises its finding, and each rule of the catalog has a case" {
    cat "$BATS_TEST_DIRNAME"/cases/*.txt | run_cases >"$WORK/results"
    "$BUILD_DIR/tests/findings/list-rules" >"$WORK/rules"
    assert_equal "$(faults "$WORK/rules" "$WORK/results")" ""
}

@test "a rule that nothing fires is named, and so is a case that fires nothing" {
    run_cases >"$WORK/few-results" <<'END'
job-state-missing degraded 22.05.8 rm state/job_state
job-state-missing loses-jobs 22.05.8 true
END
    "$BUILD_DIR/tests/findings/list-rules" | grep ^job-state-missing >"$WORK/few-rules"
    run faults "$WORK/few-rules" "$WORK/few-results"
    assert_output_has "the case does not fire: job-state-missing loses-jobs 22.05.8"
    assert_output_has "no case fires: job-state-missing loses-jobs 25.05.0"
    refute_output_has "job-state-missing degraded"
}
