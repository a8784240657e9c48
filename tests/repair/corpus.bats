#!/usr/bin/env bats
# shellcheck disable=SC2153 # use_state sets STATE
# Every damaged state that real controllers saved, on every release.

load helpers

# repair_and_compare DIR: prints the repaired state's verdict, then the ids of the jobs that are not
# as in DIR. A dump has one job a line.
repair_and_compare() {
    rm -rf "$OUT" "$OUT.lost+found"
    slurm-statecheck repair --conf "$STATE/../slurm.conf" --output "$OUT" "$STATE" >/dev/null || return
    local verdict=ok
    slurm-statecheck --conf "$STATE/../slurm.conf" "$OUT" >/dev/null || verdict=status-$?
    { slurm-statecheck dump --json "$1/job_state" && slurm-statecheck dump --json "$OUT"; } |
        awk -v verdict="${verdict/status-1/warning}" '
            sub(/"offset":[0-9]+,/, "") { sub(/,$/, ""); seen[$0]++; jobs++ }
            END {
                printf "%s", jobs ? verdict : "empty"
                for (job in seen)
                    if (seen[job] == 1 && match(job, /"job_id":[0-9]+/))
                        printf " %s", substr(job, RSTART + 9, RLENGTH - 9)
            }'
}

# assert_changes_only CASE RESULT ID...
assert_changes_only() {
    local id verdict=${2%% *}
    [[ $verdict == ok || $verdict == warning ]] || fail "$1 is still $verdict" || return
    for id in ${2#"$verdict"}; do
        [[ " ${*:3} " == *" $id "* ]] || fail "$1: job $id changed too" || return
    done
}

# each_damaged_case RELEASES PREPARATION
each_damaged_case() {
    local release name id
    for release in $1; do
        use_state "$release"
        "$2"
        while read -r name id; do
            [[ $name != unknown-* ]] || continue
            cp "$CORPUS/$release/basic/damaged/$name.job_state" "$STATE/job_state"
            assert_changes_only "$release $name" "$(repair_and_compare "$STATE")" "$id" \
                "$([[ $name != duplicate-job-id ]] || echo $((id - 1)))"
        done <"$CORPUS/$release/basic/damaged/targets.txt"
    done
}

@test "with no other copy, each damaged case repairs and no other job changes" {
    each_damaged_case "$(corpus_releases)" remove_old_copies
}

@test "with job_state.old, each damaged case repairs and no other job changes" {
    each_damaged_case "${REPAIR_RELEASES:-18.08 26.05}" true
}

@test "a cut or a hole costs only the records that it overlaps" {
    local release healthy overlapped
    for release in $(corpus_releases); do
        healthy=$CORPUS/$release/basic/state
        use_state "$release" job-state-hole
        remove_old_copies
        overlapped=$(slurm-statecheck dump --json "$healthy" |
            jq -r '[.jobs[] | select(.offset < 4608 and .offset + .length > 4096).job_id] | join(" ")')
        assert_changes_only "$release hole" "$(repair_and_compare "$healthy")" "$overlapped"

        use_state "$release" job-state-cut
        remove_old_copies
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

@test "rewording every remedy changes no repair" {
    local reworded=$BUILD_DIR/tests/repair/reworded-statecheck damaged
    run "$reworded" explain job-resources-missing
    assert_output_has "Ask a colleague."
    use_state 22.05
    truncate -s -9 "$STATE/node_state"
    for damaged in "$CORPUS"/22.05/basic/damaged/*.job_state; do
        cp "$damaged" "$STATE/job_state"
        rm -rf "$OUT"*
        "$reworded" repair --json --output "$OUT" "$STATE" >"$OUT.json"
        mv "$OUT" "$OUT.reworded"
        repair_to_out
        assert_equal "$output" "$(<"$OUT.json")"
        assert_same_tree "$OUT" "$OUT.reworded"
    done
}
