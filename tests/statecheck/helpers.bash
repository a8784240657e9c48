# For tests that spoil a writable copy of a real state in $STATE.

# shellcheck source=../harness/corpus.bash
source "${BASH_SOURCE[0]%/*}/../harness/corpus.bash"

# use_state RELEASE [CASE]
use_state() {
    corpus_case "$1" "${2:-healthy}" "$BATS_TEST_TMPDIR/case"
    STATE=$BATS_TEST_TMPDIR/case/state
}

# job_named NAME: prints the id of the first job with that name.
job_named() {
    slurm-statecheck dump --json "$STATE" | jq --arg name "$1" 'first(.jobs[] | select(.name == $name)).job_id'
}

# mutant RELEASE[/PROFILE] NAME PATH CHANGE...: checks a state in which the job NAME, whose id is
# then $JOB, has these changes. tests/differential/mutate.c lists them.
mutant() {
    if [[ -d $EXTRAS/$1/state ]]; then
        CORPUS=$EXTRAS use_state "$1"
    else
        use_state "$1"
    fi
    JOB=$(job_named "$2")
    "$BUILD_DIR/tests/differential/mutate" "$STATE/job_state" "$STATE/job_state" "$JOB" "${@:3}"
    run slurm-statecheck --json "$STATE"
}

# record_of ID FILTER: what jq makes of that job's record.
record_of() {
    slurm-statecheck dump --json "$STATE" | jq --raw-output "first(.jobs[] | select(.job_id == $1)) | $2"
}

# offset_of ID FIELD
offset_of() {
    slurm-statecheck dump --jobs "$1" "$STATE" |
        awk -v start="$(record_of "$1" .offset)" -v field="$2" '$2 == field && $1 >= start { print $1; exit }'
}

# poke OFFSET BYTES: BYTES may have printf's escapes.
poke() {
    printf '%b' "$2" | dd of="$STATE/job_state" bs=1 seek="${1:?no such field}" conv=notrunc status=none
}

# spoil ID FIELD BYTES [SKIP]: overwrites the field's bytes, from SKIP bytes into it.
spoil() {
    local offset
    offset=$(offset_of "$1" "$2")
    poke $((${offset:?no field $2} + ${4:-0})) "$3"
}

# remove_bytes OFFSET COUNT
remove_bytes() {
    { head -c "$1" "$STATE/job_state" && tail -c +$(($1 + $2 + 1)) "$STATE/job_state"; } >"$STATE/spliced"
    mv "$STATE/spliced" "$STATE/job_state"
}

remove_record() {
    remove_bytes "$(record_of "$1" .offset)" "$(record_of "$1" .length)"
}

# Takes the resources out of a saved job, as the fault of ticket 8322 does.
remove_resources() {
    local start end
    start=$(offset_of "$1" resources.nhosts) end=$(offset_of "$1" spank_job_env)
    remove_bytes "$start" $((end - start - 4))
    poke "$start" '\xff\xff\xff\xfe'
}

survives_missing_resources() {
    slurm-statecheck --json "$STATE" | jq --exit-status '.findings[0].outcome | startswith("slurmctld starts")'
}

has_steps() {
    squeue --noheader --steps --jobs="$1" --format=%i | grep -qF "$1.0"
}

# assert_findings EXPECTED: the last run's findings, as "CODE:JOB:EFFECT ...".
assert_findings() {
    assert_json '[.findings[] | "\(.code):\(.job_id):\(.effect)"] | join(" ")' "$1"
}
