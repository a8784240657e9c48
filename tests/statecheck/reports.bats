#!/usr/bin/env bats
# What check, dump, diff and explain print.

load helpers

on_terminal() {
    script --quiet --return --command "$(printf '%q ' "$@")" /dev/null </dev/null
}

@test "the report opens with the verdict, and says who, where, what and what to do" {
    use_state 18.08 completing-no-resources
    local job
    job=$(job_named requeued)
    run slurm-statecheck --target 18.08.4 "$STATE"
    assert_status 2
    assert_equal "${lines[0]}" "CRITICAL: slurmctld 18.08.4 would crash (1 finding)"
    assert_output_has "$job \"requeued\", user root, PENDING+COMPLETING, steps extern"
    assert_output_has "job_state, offset $(record_of "$job" .offset)"
    assert_output_has "crashes in _step_dealloc_lps"
    assert_output_has "slurm-statecheck repair"
}

@test "colour goes only to a terminal, and not with NO_COLOR" {
    needs_command script
    use_state 22.05
    run slurm-statecheck "$STATE"
    refute_output_has $'\e'
    TERM=xterm run on_terminal env -u NO_COLOR slurm-statecheck "$STATE"
    assert_output_has $'\e[1;32mOK\e[0m'
    TERM=xterm run on_terminal env NO_COLOR=1 slurm-statecheck "$STATE"
    assert_output_has "OK: slurmctld"
    refute_output_has $'\e'
}

@test "a job's name stays text in every output" {
    use_state 22.05 completing-no-resources
    local job words
    job=$(job_named requeued)
    spoil "$job" name '\e[2J\n\xff%s' 4
    for words in check dump "dump --jobs=$job" "diff $CORPUS/22.05/basic/state"; do
        # shellcheck disable=SC2086 # the words are to be split
        run slurm-statecheck $words "$STATE"
        assert_output_has '\x1b[2J\n\xff%s'
        refute_output_has $'\e'
    done
    for words in check dump; do
        slurm-statecheck "$words" --json "$STATE" | iconv -f UTF-8 -t UTF-8 |
            jq --exit-status 'any(..; . == "\u001b[2J\n\ufffd%s")'
    done
}

@test "many like findings are one entry in text, and all there in JSON" {
    use_state 22.05
    local job offset length
    job=$(job_named held)
    offset=$(record_of "$job" .offset) length=$(record_of "$job" .length)
    tail -c +$((offset + 1)) "$STATE/job_state" | head -c "$length" >"$BATS_TEST_TMPDIR/record"
    for _ in {1..11}; do
        cat "$BATS_TEST_TMPDIR/record"{,} >"$BATS_TEST_TMPDIR/twice"
        mv "$BATS_TEST_TMPDIR"/{twice,record}
    done
    cat "$BATS_TEST_TMPDIR/record" >>"$STATE/job_state"
    run slurm-statecheck "$STATE"
    assert_output_has "job-id-duplicate, 2048 times"
    ((${#lines[@]} < 50))
    run slurm-statecheck --json "$STATE"
    assert_json '.findings | length' 2048
    assert_equal "$(slurm-statecheck --verbose "$STATE" | grep -c Fault:)" 2048
}

@test "jobs with the same fault share one entry, and --verbose shows each" {
    use_state 22.05
    sed -i 's/^PartitionName=batch/PartitionName=renamed/' "$STATE/../slurm.conf"
    local check=(slurm-statecheck --conf "$STATE/../slurm.conf" "$STATE") faults jobs
    faults=$("${check[@]}" --json | jq '[.findings[] | select(.job_id) | [.code, .outcome, .message]] | unique | length')
    jobs=$("${check[@]}" --json | jq '[.findings[] | select(.job_id)] | length')
    ((jobs >= 9 && faults < jobs / 2))
    run "${check[@]}"
    assert_equal "$(grep -cE '^  Jobs?: ' <<<"$output")" "$faults"
    assert_equal "$("${check[@]}" --verbose | grep -c '^  Job: ')" "$jobs"
}

@test "--ignore takes a finding out of the verdict, but not out of sight" {
    use_state 18.08 completing-no-resources
    run slurm-statecheck --json --ignore job-resources-missing "$STATE"
    assert_status 0
    assert_json '[.verdict, .findings[0].ignored]' '["ok",true]'
}

@test "dump --jobs takes ids as scancel does" {
    use_state 24.05
    local row
    for row in "5=5" "10_2=10_2" "10_7=10_[3-40%2]" "11=11+0 11+1" "11+1,6=6 11+1" "10=10_1 10_2 10_[3-40%2]"; do
        run slurm-statecheck dump --json --jobs "${row%=*}" "$STATE"
        assert_json '[.jobs[].display_id] | join(" ")' "${row#*=}"
    done
    run slurm-statecheck dump --jobs 5,999 "$STATE"
    assert_status 1
    assert_output_has "there is no job 999"
    assert_output_has 'steps[2].layout.node_list'
}

@test "dump --json has the documented names" {
    use_state 18.08
    run slurm-statecheck dump --json --jobs "$(job_named requeued)" "$STATE"
    assert_json '[.schema_version, .release, (.jobs[0] | .name, .user_id, .partition, .state, .state_flags, .steps[0].step_id)]' \
        '[1,"18.08","requeued",0,"batch","PENDING",["COMPLETING"],"extern"]'
}

@test "--redact leaves out names, paths and commands in every release" {
    local release words
    for release in $(corpus_releases); do
        for words in --json "--jobs=5,6,14" ""; do
            run slurm-statecheck dump --redact $words "$CORPUS/$release/basic/state"
            assert_status 0
            assert_output_has "cn[1-2]"
            assert_equal "$(grep -oE 'two-steps|solver|/srv|job\.sh|sbatch|root|matlab' <<<"$output")" ""
        done
    done
}

@test "diff tells gone, new and changed jobs" {
    use_state 22.05
    local held gpu
    held=$(job_named held) gpu=$(job_named gpu)
    run slurm-statecheck diff "$CORPUS/22.05/basic/state" "$STATE"
    assert_status 0
    spoil "$gpu" 'steps[0].exit_code' '\xff\xff\xff\xfe'
    spoil "$gpu" 'steps[0].srun_pid' '\0\0\0\7'
    spoil "$held" job_id '\0\0\1\0'
    run slurm-statecheck diff --json "$CORPUS/22.05/basic/state" "$STATE"
    assert_status 1
    assert_json '[.changes[] | [.change, .job_id]]' "[[\"changed\",$gpu],[\"new\",256],[\"gone\",$held]]"
    assert_json '.changes[0].fields' '[{"field":"steps[0].srun_pid","from":0,"to":7}]'
}

@test "diff hides an array that only grew by zeros" {
    local path=resources.memory_used values
    use_state 22.05
    values=$(record_of "$(job_named gpu)" ".$path | join(\",\")")
    mutant 22.05 gpu "$path" "array=$values,0,0"
    run slurm-statecheck diff "$CORPUS/22.05/basic/state" "$STATE"
    assert_status 0
    mutant 22.05 gpu "$path" "array=$values,0,7"
    run slurm-statecheck diff "$CORPUS/22.05/basic/state" "$STATE"
    assert_status 1
    assert_output_has "$path"
}

@test "explain gives the effect in each range of versions" {
    run slurm-statecheck explain job-resources-missing
    assert_status 0
    assert_output_has "20.11.5 and earlier"
    assert_output_has "23.11.1 to 24.11.1"
}

@test "the manual's page of findings is the table's" {
    slurm-statecheck explain --markdown | diff - "$SOURCE_DIR/docs/findings.md" ||
        fail "run make findings-page"
}
