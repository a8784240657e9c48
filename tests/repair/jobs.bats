#!/usr/bin/env bats
# What repair does to each kind of faulty job, and what it says.

load helpers

@test "the plan names the job, its owner and the work that is killed, and changes nothing" {
    use_state 18.08 running-steps-no-resources
    remove_old_copies
    local before
    before=$(listing "$BATS_TEST_TMPDIR")
    run slurm-statecheck repair "$STATE"
    assert_status 0
    assert_output_has 'Job 6 "two-steps", user root, RUNNING'
    assert_output_has "The job is requeued. The job is held."
    assert_output_has "job_state from RUNNING to PENDING"
    assert_output_has "processes on cn[1-2] when the nodes register"
    assert_output_has "scontrol release 6"
    assert_output_has "Nothing was changed"
    assert_equal "$(listing "$BATS_TEST_TMPDIR")" "$before"
}

@test "the plan says which values change, from what and to what" {
    use_state 22.05
    edit_job 5 details.requeue=7 'steps[1].cyclic_alloc=9'
    run slurm-statecheck repair "$STATE"
    assert_output_has "details.requeue from 7 to 0"
    assert_output_has "steps[1].cyclic_alloc from 9 to 0"
    repair_to_out
    assert_json '.jobs[0].changes | map("\(.field) \(.from) \(.to)") | join(", ")' \
        "details.requeue 7 0, steps[1].cyclic_alloc 9 0"
}

@test "the changes include a field that goes with a flag, and a list that is emptied" {
    use_state 18.08 completing-no-resources
    repair_to_out
    assert_json '.jobs[0].changes[] | select(.field == "steps") | [(.from | length), .to] | tojson' '[1,[]]'
    assert_json '.jobs[0].changes[] | select(.field == "nodes_completing") | .to' null
    run slurm-statecheck repair --verbose "$STATE"
    assert_output_has "job_state from PENDING+COMPLETING to PENDING"
    assert_output_has "steps from 1 entry to (none)"
}

@test "nine jobs with one fault get one entry, unless each is asked for" {
    use_state 22.05
    local id
    for id in 5 6 7 8 9 11 13 14 15; do
        edit_job $id details.contiguous=7 details.overcommit=$id
    done
    run slurm-statecheck repair "$STATE"
    assert_output_has "9 jobs get the same repair"
    assert_equal "$(grep -c 'Repair: ' <<<"$output") $(grep -c 'Job: ' <<<"$output")" "1 9"
    assert_output_has $'details.contiguous from 7 to 0\n'
    assert_output_has "details.overcommit from 5 to 0 (in job 5; this differs"
    run slurm-statecheck repair --verbose "$STATE"
    assert_equal "$(grep -c 'Repair: ' <<<"$output")" 9
    assert_output_has "details.overcommit from 15 to 0"
}

@test "the ticket's job loses its step and COMPLETING flag and stays queued, whatever the target" {
    local release id
    for release in 18.08 22.05 24.05 26.05; do
        use_state $release completing-no-resources
        id=$(corpus_spoiled_job $release completing-no-resources)
        repair_to_out
        assert_actions "$id:cleared"
        assert_equal "$(repaired "$id" '[.state, .state_flags, .steps, .priority] | tojson')" \
            "[\"PENDING\",[],[],$(record_of "$id" .priority)]"
    done
}

@test "all other records are copied byte for byte" {
    use_state 18.08 completing-no-resources
    repair_to_out
    local start
    start=$(record_of 8 .offset)
    cmp -n "$start" "$STATE/job_state" "$OUT/job_state"
    cmp -i $((start + $(record_of 8 .length))):$((start + $(repaired 8 .length))) "$STATE/job_state" "$OUT/job_state"
}

@test "a lost allocation comes from an older copy of the same run, and not of another" {
    use_state 24.05 running-steps-no-resources
    repair_to_out
    assert_actions 5:part-restored
    assert_equal "$(repaired 5 '"\(.state) \(.resources.nodes)"')" "RUNNING cn[1-2]"
    edit_job 5 restart_cnt=1
    repair_to_out
    assert_actions 5:requeued+held
    assert_equal "$(repaired 5 '"\(.state) \(.priority) \(.nodes) \(.restart_cnt)"')" "PENDING 0 null 2"
}

@test "a job that may not be requeued, or has no script, is ended and goes to lost+found" {
    use_state 24.05 running-batch-no-resources
    remove_old_copies
    edit_job 6 details.requeue=0
    edit_job 8 resources
    rm "$STATE/hash.8/job.8/script"
    repair_to_out
    assert_actions "6:ended 8:ended"
    assert_equal "$(repaired 6 .state)" FAILED
    cmp "$STATE/hash.6/job.6/script" "$OUT.lost+found/job.6/script"
    cmp -i 4:0 "$STATE/hash.6/job.6/environment" "$OUT.lost+found/job.6/export-file"
    assert_equal "$(jq -r .job.name "$OUT.lost+found/job.6/fields.json")" batch-only
    assert_equal "$(find "$OUT.lost+found" -perm /077)" ""
}

@test "a faulty step goes, and its job runs on" {
    use_state 22.05
    local steps
    steps=$(record_of 5 '.steps | length')
    edit_job 5 "steps[$((steps - 1))].layout"
    repair_to_out
    assert_actions 5:steps-dropped
    assert_equal "$(repaired 5 '"\(.state) \(.steps | length)"')" "RUNNING $((steps - 1))"
}

@test "of two records with one id the first keeps it, and the second gets nobody's script" {
    use_state 22.05 duplicate-job-id
    remove_old_copies
    repair_to_out
    assert_actions "14:duplicate-dropped 15:lost"
    assert_equal "$(repaired 14 .name)" dependent
    assert_equal "$(cd "$OUT.lost+found" && echo job.14/* job.15/script)" "job.14/fields.json job.15/script"
    [[ -e $OUT/hash.4/job.14/script && ! -e $OUT/hash.5/job.15 ]]
}

@test "an array without its head runs on, and its script is saved" {
    use_state 22.05
    remove_old_copies
    remove_record 10
    repair_to_out
    assert_status 0
    assert_actions 10:lost
    assert_equal "$(repaired 17 .state)" RUNNING
    cmp "$STATE/hash.0/job.10/script" "$OUT.lost+found/job.10/script"
}

@test "a heterogeneous job's leader runs on without a component; a component ends without its leader" {
    use_state 22.05
    repair_to_out --drop-job 12
    assert_actions "11:components-forgotten 12:dropped"
    assert_equal "$(repaired 11 '"\(.state) \(.het_job_id)"')" "RUNNING 0"
    remove_old_copies
    remove_record 11
    repair_to_out
    assert_actions "12:ended 11:lost"
}

@test "the id sequence passes every record and directory" {
    use_state 22.05 job-state-hole
    mkdir "$STATE/hash.7/job.907"
    repair_to_out
    assert_equal "$(slurm-statecheck dump --json "$OUT" | jq '.. | .job_id_sequence? // empty')" 908
}

@test "a pending job that is restored comes back held, with the age of its copy" {
    use_state 22.05
    poke "$(record_of 15 .offset)" '\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff'
    run slurm-statecheck repair --output "$OUT" "$STATE"
    assert_status 0
    [[ $output =~ job_state.old,\ saved\ at\ 20[-0-9T:]+,\ .*\ ago ]]
    assert_output_has "scontrol release 15"
    assert_equal "$(repaired 15 '"\(.state) \(.priority)"')" "PENDING 0"
}

@test "records come from .new, --from and snapshots too" {
    use_state 22.05 job-state-hole
    local copies=$BATS_TEST_TMPDIR/copies
    mkdir -p "$copies/snapshot-20260101T000000Z"
    mv "$STATE/job_state.old" "$copies/snapshot-20260101T000000Z/job_state"
    repair_to_out --snapshot-dir "$copies"
    assert_actions 5:restored
    repair_to_out --from "$copies/snapshot-20260101T000000Z"
    assert_actions 5:restored
    cp "$copies"/*/job_state "$STATE/job_state.new"
    repair_to_out
    assert_json '.jobs[0].source' "$STATE/job_state.new"
    repair_to_out --from "$copies/none"
    assert_status 3
}

@test "a snapshot from before a fresh start is no source" {
    use_state 22.05 job-state-hole
    mkdir -p "$OUT.copies/snapshot-20260101T000000Z"
    mv "$STATE/job_state.old" "$OUT.copies/snapshot-20260101T000000Z/job_state"
    touch -d 2026-01-02 "$STATE/statecheck-fresh-start"
    repair_to_out --snapshot-dir "$OUT.copies"
    assert_actions 5:lost
}

@test "a lost id sequence is raised to the last that was seen, even by another release" {
    use_state 23.02
    poke 31 '\0\0\x10\0'
    mkdir -p "$OUT.copies/snapshot-20260101T000000Z"
    mv "$STATE/job_state" "$OUT.copies/snapshot-20260101T000000Z"
    use_state 22.05
    remove_old_copies
    poke 0 '\xff\xff\xff\xff'
    touch -d 2020-01-01 "$STATE/job_state"
    repair_to_out --snapshot-dir "$OUT.copies"
    assert_equal "$(slurm-statecheck dump --json "$OUT" | jq '.. | .job_id_sequence? // empty')" 4096
}

@test "a job that was purged since the older copy stays gone" {
    use_state 22.05
    remove_record 15
    remove_record 16
    rm -r "$STATE/hash.5/job.15"
    dd if=/dev/zero of="$STATE/job_state" bs=512 seek=8 count=1 conv=notrunc status=none
    repair_to_out
    assert_actions 5:restored
}

@test "a restored array does not run again the tasks that have started since" {
    use_state 22.05
    edit_job 18 array_task_id=3
    truncate -s "$(record_of 10 .offset)" "$STATE/job_state"
    repair_to_out
    assert_actions 10:restored+held
    assert_equal "$(slurm-statecheck dump "$OUT" | grep -o '^10_\[[^ ]*')" '10_[4-40%2]'
}

@test "a record whose end is zeroed is taken whole from the older copy" {
    use_state 24.11
    dd if=/dev/zero of="$STATE/job_state" bs=1 seek="$(offset_of 5 tres_alloc)" count=512 conv=notrunc status=none
    repair_to_out
    assert_actions "5:restored 6:restored"
    cmp -i 64 "$CORPUS/24.11/basic/state/job_state.old" "$OUT/job_state"
}

@test "without its header, a lone job_state keeps the records after the damage" {
    local release
    for release in $(corpus_releases); do
        cp "$CORPUS/$release/basic/state/job_state" "$BATS_TEST_TMPDIR/ticket.job_state"
        dd if=/dev/zero of="$BATS_TEST_TMPDIR/ticket.job_state" bs=512 count=1 conv=notrunc status=none
        STATE=$BATS_TEST_TMPDIR/ticket.job_state repair_to_out
        assert_status 0
        run slurm-statecheck --json "$OUT/job_state"
        assert_json '"\(.verdict) \(.release) \(.job_count)"' "ok $release 17"
    done
}

@test "a node or partition that slurm.conf lacks changes the state only with --drop-job" {
    use_state 22.05 unknown-partition
    run slurm-statecheck repair --conf "$STATE/../slurm.conf" --output "$OUT" "$STATE"
    assert_status 2
    assert_output_has "Define the partition in slurm.conf"
    assert_same_tree "$STATE" "$OUT"
    repair_to_out --conf "$STATE/../slurm.conf" --drop-job 15
    assert_status 0
    assert_actions 15:dropped
    [[ -s $OUT.lost+found/job.15/script && ! -e $OUT/hash.5/job.15 ]]
}

@test "--drop-job refuses a job that is not there, and a task that waits with others" {
    use_state 22.05
    repair_to_out --drop-job 15,99
    assert_status 3
    assert_output_has "there is no job 99"
    repair_to_out --drop-job 10_7
    assert_status 3
    assert_output_has "waits in one record with other tasks"
    [[ ! -e $OUT ]]
}

@test "an ignored finding is not treated" {
    use_state 22.05 completing-no-resources
    repair_to_out --ignore job-resources-missing
    assert_same_tree "$STATE" "$OUT"
}

# assert_mended RELEASE JOB-NAME ACTIONS PATH CHANGE: one spoiled field costs the job nothing more.
assert_mended() {
    local id
    use_state "$1"
    remove_old_copies
    id=$(job_named "$2")
    "$BUILD_DIR/tests/differential/mutate" "$STATE/job_state" "$STATE/job_state" "$id" "${@:4}"
    repair_to_out
    assert_actions "$id:$3"
    assert_json .verdict ok
}

@test "spoiled lists, ids and counts are corrected without loss" {
    assert_mended 22.05 two-steps mended details.req_nodes 'text=cn[1-'
    assert_mended 22.05 later mended+held details.req_nodes 'text=cn[1-'
    assert_mended 22.05 two-steps mended array_task_id number=3
    assert_mended 22.05 batch-only mended resources.cpu_array_reps array=0
    assert_mended 22.05 two-steps mended 'steps[3].step_state' number=0
    assert_mended 22.05 suspended mended resources.cpu_array_value array=0
    assert_mended 24.11 two-steps mended 'steps[3].select.plugin_id' number=101
}
