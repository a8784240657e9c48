#!/usr/bin/env bats
# Every damaged state that real controllers saved, on every release.

load helpers

# Prints "CASE VERDICT CHANGED...": the ids whose record in $OUT is not as in the damaged file, or
# is missing though the healthy state has it.
repair_and_compare() {
    repair_to_out --conf "$STATE/../slurm.conf"
    assert_status 0 || return
    {
        slurm-statecheck --json --conf "$STATE/../slurm.conf" "$OUT" || true
        slurm-statecheck dump --json "$1/job_state"
        slurm-statecheck dump --json "$OUT"
    } | jq --raw-output --slurp 'map(.jobs |= (. // [] | map(del(.offset)))) |
        [.[0].verdict] + ((.[1].jobs - .[2].jobs) + (.[2].jobs - .[1].jobs) | map(.job_id) | unique) | join(" ")'
}

# assert_changes_only CASE RESULT ID...
assert_changes_only() {
    local id verdict=${2%% *}
    [[ $verdict == ok || $verdict == warning ]] || fail "$1 is still $verdict" || return
    for id in ${2#"$verdict"}; do
        [[ " ${*:3} " == *" $id "* ]] || fail "$1: job $id changed too" || return
    done
}

each_damaged_case() {
    local release name id
    for release in $(corpus_releases); do
        use_state "$release"
        "$@"
        while read -r name id; do
            [[ $name != unknown-* ]] || continue
            cp "$CORPUS/$release/basic/damaged/$name.job_state" "$STATE/job_state"
            assert_changes_only "$release $name" "$(repair_and_compare "$STATE")" "$id" \
                "$([[ $name != duplicate-job-id ]] || echo $((id - 1)))"
        done <"$CORPUS/$release/basic/damaged/targets.txt"
    done
}

@test "with no other copy, each damaged case repairs and no other job changes" {
    each_damaged_case forget_spares
}

@test "with job_state.old, each damaged case repairs and no other job changes" {
    [[ -n ${REPAIR_IN_FULL:-} ]] || corpus_releases() { echo 18.08 26.05; }
    each_damaged_case true
}

@test "a cut or a hole costs only the records that it overlaps" {
    local release healthy overlapped
    for release in $(corpus_releases); do
        healthy=$CORPUS/$release/basic/state
        use_state "$release" job-state-hole
        forget_spares
        overlapped=$(slurm-statecheck dump --json "$healthy" |
            jq -r '[.jobs[] | select(.offset < 4608 and .offset + .length > 4096).job_id] | join(" ")')
        assert_changes_only "$release hole" "$(repair_and_compare "$healthy")" "$overlapped"

        use_state "$release" job-state-cut
        forget_spares
        overlapped=$(slurm-statecheck dump --json "$healthy" |
            jq -r --argjson size "$(stat -c %s "$STATE/job_state")" \
                '[.jobs[] | select(.offset + .length > $size).job_id] | join(" ")')
        assert_changes_only "$release cut" "$(repair_and_compare "$healthy")" "$overlapped"
    done
}

@test "a healthy state comes out byte for byte the same" {
    local state
    for state in "$CORPUS"/*/*/state; do
        STATE=$state repair_to_out
        assert_status 0
        assert_same_tree "$state" "$OUT"
    done
}
