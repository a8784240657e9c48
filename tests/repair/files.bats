#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test sets its own STATE
# The state files other than job_state, and the directory that --output makes.

load helpers

@test "each cut file repairs, with and without .old, on every release" {
    local release file
    for release in $(corpus_releases); do
        use_state "$release"
        for file in node_state resv_state trigger_state part_state last_config_lite last_tres; do
            truncate -s -3 "$STATE/$file"
        done
        for _ in with without; do
            repair_to_out --conf "$STATE/../slurm.conf"
            assert_status 0
            run slurm-statecheck --conf "$STATE/../slurm.conf" "$OUT"
            assert_status 0
            cmp "$STATE/job_state" "$OUT/job_state"
            remove_old_copies
        done
    done
}

@test "a whole .old is promoted, and a damaged one is not" {
    use_state 22.05 resv-state-cut
    repair_to_out
    cmp "$STATE/resv_state.old" "$OUT/resv_state"
    truncate -s -1 "$STATE/resv_state.old"
    repair_to_out
    assert_json '.files[0].message' "The file is cut back to its 0 whole records. This loses maint and any later reservations."
}

@test "an older node_state takes its place, and the plan says which drain is lost" {
    use_state 22.05
    local drained=$BUILD_DIR/tests/data/extras/22.05/features/state/node_state node
    cp "$drained" "$STATE/node_state"
    truncate -s -3 "$STATE/node_state"
    node=$(slurm-statecheck dump --json "$drained" | jq -r 'first(.nodes[] | select(.reason)) | "\(.name) \(.reason | split(" ")[0])"')
    # The same nodes, saved when the reason was another.
    LC_ALL=C sed "s/${node#* }/$(tr -c '\n' x <<<"${node#* }")/g" "$drained" >"$STATE/node_state.old"
    run slurm-statecheck repair "$STATE"
    assert_output_has "that ${node%% *} is drained or down (\"${node#* }"
}

@test "a file of noise with no spare is written anew" {
    use_state 26.05
    remove_old_copies
    head -c 300 /dev/zero | tee "$STATE/node_state" >"$STATE/resv_state"
    repair_to_out
    assert_json '"\(.verdict) \([.files[].name])"' 'ok ["node_state","resv_state"]'
}

@test "a trigger goes with the job that it watches" {
    use_state 22.05
    cp -R "$BUILD_DIR/tests/data/extras/22.05/features/state" "$BATS_TEST_TMPDIR/features"
    STATE=$BATS_TEST_TMPDIR/features
    repair_to_out --drop-job "$(slurm-statecheck dump --json "$STATE/trigger_state" |
        jq -r 'first(.triggers[] | select(.resource_type == 1)).resource')"
    assert_status 0
    assert_json '.files[] | select(.name == "trigger_state").message | startswith("These triggers are dropped")' true
}

@test "the output has all that slurmctld needs, and no core" {
    use_state 22.05 completing-no-resources
    install -m 400 /dev/null "$STATE/jwt_hs256.key"
    touch "$STATE/core.1234"
    ln -s /nonexistent "$STATE/hash.1/job.1/link"
    repair_to_out
    assert_same_tree --no-dereference -x job_state -x core.1234 "$STATE" "$OUT"
    [[ ! -e $OUT/core.1234 ]]
}

@test "--output refuses a directory that is in use, or within the state" {
    use_state 22.05 completing-no-resources
    mkdir "$OUT" && touch "$OUT/precious"
    run slurm-statecheck repair --output "$OUT" "$STATE"
    assert_status 3
    [[ -e $OUT/precious ]]
    run slurm-statecheck repair --output "$STATE/hash.1/out" "$STATE"
    assert_status 3
    assert_output_has "within the state directory"
}

@test "a state that cannot be checked is not repaired" {
    use_state 22.05
    poke 21 '\x7f'
    repair_to_out
    assert_status 3
    assert_output_has "nothing was changed"
    [[ ! -e $OUT ]]
}

@test "progress shows on a terminal, and only there" {
    needs_command script
    use_state 22.05 job-state-hole
    run script --quiet --command "slurm-statecheck repair '$STATE'" /dev/null
    assert_output_has $'\r\e[KChecking...'
    run slurm-statecheck repair "$STATE"
    refute_output_has Checking
}
