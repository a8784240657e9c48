#!/usr/bin/env bats
# Each rule of the catalog names its evidence. validator/findings/catalog.h gives the forms.

load ../harness/corpus

# Reads list-rules' lines, and prints "CODE ITEM" for each item. An empty list gives one "CODE".
items() {
    awk -F'\t' '{ n = split($6, item, ", "); if (!n) print $1; while (n) print $1, item[n--] }' | sort -u
}

is_evidence() {
    case $1 in
    *'()') [[ $1 =~ ^[a-z_0-9]+\(\)$ ]] ;;
    commit\ *) [[ $1 =~ ^commit\ [0-9a-f]{10}$ ]] ;;
    case\ *) grep -qF $'\t'"${1#case }"$'\t' "$CORPUS/outcomes.tsv" ;;
    upgrades.tsv) ;;
    tests/*) [[ -f $SOURCE_DIR/$1 ]] ;;
    *) false ;;
    esac
}

faults() {
    local code item
    items | while read -r code item; do
        is_evidence "$item" || echo "$code: ${item:-no .source}"
    done
}

@test "each rule names a function, a commit, a measured case or a test" {
    assert_equal "$("$BUILD_DIR/tests/findings/list-rules" | faults)" ""
}

@test "a rule with no evidence, or with a case that was never measured, is refused" {
    assert_equal "$(printf '%s\t.\t.\t.\t.\t%s\n' a '' b 'case healthy, case other' | faults)" \
        $'a: no .source\nb: case other'
}

@test "a finding can be traced to its rule: two with one outcome share no version" {
    assert_equal "$("$BUILD_DIR/tests/findings/list-rules" | jq --raw-input --slurp --raw-output '
        [split("\n")[] | select(. != "") | split("\t") | {key: [.[0], .[4]], range: .[2:4] | map(split(".") | map(tonumber))}]
        | group_by(.key)[] | sort_by(.range) | range(1; length) as $i | select(.[$i].range[0] <= .[$i - 1].range[1])[0].key | join(": ")')" ""
}

@test "explain gives the versions, the condition and the evidence of each effect" {
    run slurm-statecheck explain --markdown job-resources-missing
    assert_output_has "| 23.02.7 to the last 23.02, 23.11.1 to 24.11.1 | If the job is running or the job is completing, and the job has a list of nodes | \`crashes\` |"
    assert_output_has "| any version | If none of the above applies | \`degraded\` |"
    run slurm-statecheck explain job-field-invalid
    assert_output_has "When:     In any version, if slurmctld is started without -i."
    assert_output_has "Evidence: _load_job_details()"
}
