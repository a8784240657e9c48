#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test sets its own STATE
# `slurm-statecheck convert` on real states. What real controllers make of the results is in
# controller.live.bats and story.live.bats.

load ../repair/helpers

use_extra() {
    CORPUS=$EXTRAS use_state "$1"
}

# convert_to RELEASE [OPTION...]: runs it with --json, into $OUT.
convert_to() {
    rm -rf "$OUT" "$OUT.lost+found"
    run slurm-statecheck convert --json --output "$OUT" --target "$@" "$STATE"
}

# assert_note CODE FILTER EXPECTED
assert_note() {
    assert_json "[.notes[] | select(.code == \"$1\") | $2] | join(\" \")" "$3"
}

# As if only the controller had been upgraded.
set_slurmds_back() {
    local offset
    for offset in $(slurm-statecheck dump "$STATE/node_state" | awk '$2 == "protocol_version" { print $1 }'); do
        printf '%b' "$1" | dd of="$STATE/node_state" bs=1 seek="$offset" conv=notrunc status=none
    done
}

@test "up and then down gives every field again, to the next release and to the newest" {
    local releases=("$EXTRAS"/2[2-9].*) i profile
    releases=("${releases[@]##*/}")
    for ((i = 0; i + 1 < ${#releases[@]}; i++)); do
        for profile in basic linear; do
            run python3 -B "$BATS_TEST_DIRNAME/round-trip.py" $profile "${releases[i]}" \
                "${releases[i + 1]}" "${releases[-1]}"
            assert_status 0
            assert_equal "$output" ""
        done
    done
}

@test "every kind of real state converts to the oldest and the newest release, and keeps its jobs" {
    local folder target count
    for folder in "$EXTRAS"/2[2-9].*/*/; do
        STATE=$folder/state
        count=$(slurm-statecheck --json "$STATE" | jq .job_count)
        for target in 22.05 26.11; do
            convert_to $target
            assert_status 0
            run slurm-statecheck --json "$OUT"
            assert_json '[.verdict, .release, .job_count] | join(" ")' "ok $target $count"
        done
    done
}

@test "a plan changes nothing, and offers no rehearsal of a result that is not there" {
    use_state 22.05
    before=$(listing "$STATE")
    run slurm-statecheck convert --target 23.11 "$STATE"
    assert_status 0
    assert_output_has "18 jobs and 11 files go from Slurm 22.05 to Slurm 23.11."
    assert_output_has "Nothing was changed."
    refute_output_has rehearse
    assert_equal "$(listing "$STATE")" "$before"
}

@test "a conversion in place keeps owners and modes, and undo takes it back" {
    use_extra 25.05/accounting
    settle
    before=$(listing "$STATE")
    run slurm-statecheck convert --json --in-place --target 24.05 "$STATE"
    assert_json '[.verdict, .release, .target] | join(" ")' "ok 25.05 24.05"
    assert_equal "$(listing "$STATE" | grep '^\./')" "$(grep '^\./' <<<"$before" | grep -v dbd.messages)"
    settle
    slurm-statecheck undo "$STATE"
    assert_equal "$(listing "$STATE")" "$before"
}

@test "the target's own state needs nothing, and a failed upgrade only its one file" {
    use_state 23.11
    run slurm-statecheck convert --target 23.11.4 "$STATE"
    assert_output_has "There is nothing to convert."
    cp "$CORPUS/24.11/basic/state/last_config_lite" "$STATE"
    convert_to 23.11
    assert_json '[.verdict, .files[].name] | join(" ")' "ok last_config_lite"
}

@test "running jobs go back with a controller whose nodes were not upgraded" {
    use_state 23.11
    set_slurmds_back '\x26\x00'
    convert_to 22.05
    assert_actions ""
    assert_note client-too-new '.job_ids[]' "$(job_named interactive)"
    assert_equal "$(repaired "$(job_named two-steps)" '[.state, .start_protocol_ver, .steps[].start_protocol_ver] | unique | join(" ")')" "9728 RUNNING"
}

@test "a job whose slurmstepd is out of the target's reach is requeued and held, or else ended" {
    local case
    for case in 23.11:22.05:too-new 22.05:24.05:too-old; do
        use_state "${case%%:*}"
        convert_to "$(cut -d: -f2 <<<"$case")"
        assert_status 0
        assert_json ".jobs[] | select(.job_id == $(job_named two-steps)) | [.code, .actions[]] | join(\" \")" \
            "job-protocol-${case##*:} requeued held"
        assert_json ".jobs[] | select(.job_id == $(job_named interactive)) | .actions[]" ended
        assert_note "slurmd-${case##*:}" '.message | split(": ")[-1]' "cn[1-4]."
    done
}

@test "a pending job that asks for what the target lacks is held, and the plan says what" {
    use_state 25.11
    local job
    job=$(job_named dependent)
    edit_job "$job" details.segment_size=2 details.whole_node=9 'licenses:a|b'
    convert_to 25.05
    assert_json "[.jobs[] | select(.job_id == $job)]" '[]'
    convert_to 23.11
    assert_json ".jobs[] | select(.job_id == $job) | [.code, .actions[]] | join(\" \")" "request-unsupported held"
    assert_note request-unsupported '.job_ids[]' "$job $job $job"
    assert_output_has "does not have --segment."
    assert_output_has "does not have --exclusive=topo."
    assert_output_has "does not have a choice of licenses"
    assert_equal "$(repaired "$job" '[.priority, .details.whole_node] | join(" ")')" "0 1"
}

@test "values that moved or changed their spelling arrive with their meaning" {
    use_state 26.05
    local job
    job=$(job_named dependent)
    edit_job "$job" details.whole_node=4 state_reason=220 'tres_per_task:cpu=2,gres/gpu:a100=1'
    convert_to 22.05
    assert_equal "$(repaired "$job" '[.details.whole_node, .state_reason, .tres_per_task] | join(" ")')" "3 0 gres:gpu:a100:1"
    use_state 23.02
    edit_job "$job" details.whole_node=3 bit_flags=$((1 << 24)) # JOB_RESIZED, and later EXTERNAL_JOB
    convert_to 25.05
    assert_equal "$(repaired "$job" '[.details.whole_node, .bit_flags] | join(" ")')" "4 0"
    use_extra 26.11/basic
    job=$(job_named finished)
    edit_job "$job" partition:debug,batch
    convert_to 26.05
    assert_equal "$(repaired "$job" .partition)" batch,debug
}

@test "what cannot be carried is named: values, plugins' data, messages, other files, slurmdbd" {
    use_extra 24.11/features
    touch "$STATE/burst_buffer_datawarp_state"
    convert_to 22.05
    assert_output_has "no place for these values of job_state, so they are dropped: extra (in 1 record)"
    assert_note files-not-converted '.message | contains(": burst_buffer_datawarp_state.")' true
    use_extra 24.11/fabric
    convert_to 25.05
    assert_note plugin-data-dropped '.job_ids | length > 0' true
    use_extra 25.05/accounting
    convert_to 25.11
    cmp "$STATE/dbd.messages" "$OUT/dbd.messages"
    convert_to 24.05
    assert_note dbd-messages-dropped '.message | test("has [1-9][0-9]* messages")' true
    assert_note slurmdbd '.message | startswith("Keep slurmdbd at 25.05")' true
    assert_equal "$(cat "$OUT/clustername")" "$(cut -d'|' -f1 "$STATE/clustername")"
    [[ ! -e $OUT/dbd.messages ]]
    use_extra 22.05/accounting
    convert_to 26.05
    assert_output_has "first start slurmdbd 23.11, then 25.05"
}

@test "shares of a GPU are worked out only where the nodes' devices were saved too" {
    use_extra 23.02/features
    convert_to 23.11
    assert_json "[.jobs[] | .code, .actions[]] | unique | join(\" \")" "job-gres-shares-missing mended"
    use_extra 22.05/features
    convert_to 23.11
    assert_json "[.jobs[] | .code, .actions[]] | unique | join(\" \")" "held job-gres-shares-missing requeued"
}

@test "damaged state is refused, and the command that the refusal names mends it" {
    local damage
    for damage in invalid-job-state job-state-hole resv-state-cut; do
        use_state 22.05 $damage
        convert_to 23.11
        assert_status 3
        assert_output_has "the state needs a repair first: run \`slurm-statecheck repair --target 22.05 $STATE\`"
        [[ ! -e $OUT ]]
        settle
        slurm-statecheck repair --target 22.05 --in-place --controllers-stopped "$STATE"
        convert_to 23.11
        assert_status 0
    done
}

@test "what is beyond it is refused with the cause" {
    use_state 21.08
    convert_to 23.02
    assert_output_has "Slurm 21.08 saved job_state, and convert starts at 22.05"
    use_state 22.05
    convert_to 21.08
    assert_output_has "convert knows only Slurm 22.05 and later"
    convert_to 99.05
    assert_output_has "is newer than this tool"
    run slurm-statecheck convert --target 23.11 "$STATE/job_state"
    assert_output_has "needs the whole state directory"
    run slurm-statecheck convert "$STATE"
    assert_output_has "with --target"
    use_extra 26.11/basic
    truncate --size=-9 "$STATE/job_state"
    convert_to 26.05
    assert_status 3
    assert_output_has "its format has changed"
}

@test "a target that is several hops away gets every hop's blockers at once" {
    use_extra 22.05/features
    echo SlurmctldPlugstack=nonstop >>"$STATE/../slurm.conf"
    run slurm-statecheck --json --target 26.05.3 --conf "$STATE/../slurm.conf" "$STATE"
    assert_json '[.findings[].code | select(startswith("conf") | not)] | unique | join(" ")' \
        "job-gres-shares-missing job-protocol-too-old slurmd-too-old state-too-old"
    assert_output_has SlurmctldPlugstack
    assert_output_has "an older one: cn[1-6],joined."
    use_state 18.08
    run slurm-statecheck --json --target 26.05.3 "$STATE"
    assert_json "first(.findings[] | select(.job_id == $(job_named held))) | [.code, .hop] | join(\" \")" \
        "job-protocol-too-old 21.08"
}
