#!/usr/bin/env bats
# Bad input gets a message that names the cause, and the right exit status.

load helpers

setup() {
    use_state 22.05
}

@test "a cut file: the field and offset are named, and the jobs before it are counted" {
    local last offset
    last=$(slurm-statecheck dump --json "$STATE" | jq '.jobs[-1].job_id')
    offset=$(offset_of "$last" details.work_dir)
    truncate --size $((offset + 6)) "$STATE/job_state"
    run slurm-statecheck --json "$STATE"
    assert_status 2
    assert_json '[.job_count, (.findings[0] | .code, .file, .offset, .job_id)]' \
        "[17,\"job-record-unreadable\",\"job_state\",$offset,$last]"
    assert_output_has "field details.work_dir"
    assert_output_has "the file ends at offset $((offset + 6))"
}

@test "an absurd length or count is refused at its own field" {
    local job field offset
    job=$(job_named two-steps)
    for field in name resources.cpus spank_job_env 'steps[2].layout.task_ids[1]'; do
        use_state 22.05
        offset=$(offset_of "$job" "$field")
        poke "$offset" '\x7f\xff\xff\xff'
        run slurm-statecheck "$STATE"
        assert_status 2
        assert_output_has "breaks at offset $offset in field $field:"
    done
}

@test "after a hole, the later jobs are still read and checked" {
    use_state 22.05 suspended-no-resources
    local first
    first=$(job_named failed)
    spoil "$first" partition '\xff\xff\xff\xff'
    run slurm-statecheck --json "$STATE"
    assert_findings "job-record-unreadable:$first:refuses-to-start job-resources-missing:$(corpus_spoiled_job 22.05 suspended-no-resources):degraded"
    assert_json .job_count 17
}

@test "with -i, damage loses jobs and does not stop the start" {
    truncate --size -700 "$STATE/job_state"
    run slurm-statecheck --json --slurmctld-options=-i "$STATE"
    assert_status 2
    assert_json '.findings[0].effect' loses-jobs
}

@test "zeroes after the header are one finding, even where they have a record's shape" {
    use_state 26.05
    truncate --size "$(record_of "$(job_named finished)" .offset)" "$STATE/job_state"
    truncate --size 1M "$STATE/job_state"
    run slurm-statecheck --json "$STATE"
    assert_findings job-record-unreadable:null:refuses-to-start
    assert_output_has "in field job_id"
}

@test "a zeroed or foreign job_state is critical" {
    local source
    for source in /dev/zero "$BATS_TEST_FILENAME"; do
        head -c 2000 "$source" >"$STATE/job_state"
        run slurm-statecheck "$STATE"
        assert_status 2
        assert_output_has "job_state, offset 0, field version_string"
    done
}

@test "a lone file is known by its name, else by its content, else not at all" {
    cp "$STATE/job_state" "$BATS_TEST_TMPDIR/attachment"
    run slurm-statecheck --json "$BATS_TEST_TMPDIR/attachment"
    assert_json '[.verdict, .job_count]' '["ok",18]'

    echo "not state" | tee "$BATS_TEST_TMPDIR/ticket.job_state.bak" >"$BATS_TEST_TMPDIR/attachment"
    run slurm-statecheck "$BATS_TEST_TMPDIR/ticket.job_state.bak"
    assert_status 2
    run slurm-statecheck "$BATS_TEST_TMPDIR/attachment"
    assert_status 3
    assert_output_has "is not a Slurm state file"
}

@test "a FIFO or a directory in job_state's place does not hang the check" {
    rm "$STATE"/job_state{,.old}
    mkfifo "$STATE/job_state"
    run timeout 60 slurm-statecheck "$STATE"
    assert_status 2
    assert_output_has "job_state is a FIFO"
    run timeout 60 slurm-statecheck "$STATE/job_state"
    assert_status 3
    run timeout 60 slurm-statecheck dump "$STATE"
    assert_status 3

    rm "$STATE/job_state"
    mkdir "$STATE/job_state"
    run slurm-statecheck "$STATE"
    assert_status 2
    assert_output_has "job_state is a directory"
}

@test "a file that may not be read gives no verdict" {
    local without_privilege=()
    ((EUID)) || without_privilege=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    chmod 0 "$STATE/job_state"
    run "${without_privilege[@]}" slurm-statecheck "$STATE"
    assert_status 3
    assert_output_has "cannot open job_state: Permission denied"
}

@test "a release newer than the tool gives no verdict" {
    poke 21 '\x2f\x00'
    run slurm-statecheck --json "$STATE/job_state"
    assert_status 3
    assert_json '[.verdict, .release]' '["unknown",null]'
    assert_output_has "offset 21, field protocol_version"
    assert_output_has "newer than 26.11"

    run slurm-statecheck --target 27.05 "$STATE"
    assert_status 3
    assert_output_has "27.05 is newer than this tool"
}

@test "bad usage and a missing path give no verdict" {
    local words
    for words in --frobnicate --target "$STATE extra" "--target=new $STATE" "--ignore=nothing $STATE" \
        "dump --jobs=7x $STATE" "dump --file=nothing $STATE" "diff $STATE" "explain nothing" /nonexistent; do
        # shellcheck disable=SC2086 # the words are to be split
        run slurm-statecheck $words
        assert_equal "$words: $status" "$words: 3"
    done
    run slurm-statecheck --json /nonexistent
    assert_json '.verdict + " " + .findings[0].message' "unknown cannot open /nonexistent: No such file or directory."
}

@test "output that cannot be written is no success" {
    run bash -c 'slurm-statecheck dump "$1" >/dev/full' - "$STATE"
    assert_status 3
    assert_output_has "No space left on device"
}

@test "a check and a dump leave the state as it was" {
    use_state 22.05 job-state-hole
    local before
    before=$(find "$STATE" -printf '%p %s %T@ %C@\n')
    run slurm-statecheck "$STATE"
    assert_status 2
    run slurm-statecheck dump "$STATE"
    assert_status 2
    assert_equal "$(find "$STATE" -printf '%p %s %T@ %C@\n')" "$before"
}
