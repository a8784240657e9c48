#!/usr/bin/env bats
# One fault at a time in a real state, and the finding that it should raise.

load helpers

@test "each of the loader's range checks names its field" {
    local row field bytes job
    for row in 'kill_on_node_fail \0\2' 'batch_flag \0\6' 'details.contiguous \0\2' 'details.requeue \0\2' \
        'details.overcommit \2' 'details.prolog_running \5' 'steps[0].cyclic_alloc \0\2'; do
        field=${row% *} bytes=${row#* }
        use_state 22.05
        job=$(job_named two-steps)
        spoil "$job" "$field" "$bytes"
        run slurm-statecheck --json "$STATE"
        assert_findings "job-field-invalid:$job:refuses-to-start"
        assert_output_has "${field#steps\[0\]}"
    done
}

@test "a range check that the target has dropped raises nothing" {
    use_state 22.05
    spoil "$(job_named two-steps)" batch_flag '\0\6'
    run slurm-statecheck --target 23.02 "$STATE"
    assert_status 0
}

@test "an array of the resources that is too short" {
    use_state 24.11
    local job offset
    job=$(job_named two-steps)
    offset=$(offset_of "$job" resources.memory_used)
    poke "$offset" '\0\0\0\1'
    remove_bytes $((offset + 4)) 8
    run slurm-statecheck --json "$STATE"
    assert_findings "job-resources-short:$job:crashes"
}

@test "cores that the bitmaps do not cover" {
    use_state 22.05
    local job
    job=$(job_named two-steps)
    spoil "$job" resources.cores_per_socket '\0\x40' 4
    run slurm-statecheck --json "$STATE"
    assert_json '[.findings[] | "\(.code):\(.job_id)"] | unique[]' "job-cores-short:$job"
}

@test "a node list that is no host list" {
    use_state 22.05
    local job
    job=$(job_named two-steps)
    spoil "$job" nodes 'cn[1-2x' 4
    run slurm-statecheck --json "$STATE"
    assert_json '.findings[0] | "\(.code):\(.job_id)"' "job-nodes-malformed:$job"
}

@test "a step on a node outside its job" {
    use_state 22.05
    local job
    job=$(job_named two-steps)
    spoil "$job" 'steps[3].layout.node_list' cn4 4
    run slurm-statecheck --json "$STATE"
    assert_json '.findings[] | "\(.code):\(.job_id)"' "step-outside-job:$job"
    assert_output_has "runs on cn4"
}

@test "two steps with one number" {
    use_state 23.11
    local job
    job=$(job_named two-steps)
    spoil "$job" 'steps[3].step_number' '\0\0\0\0'
    run slurm-statecheck --json "$STATE"
    assert_findings "step-id-duplicate:$job:kills-jobs"
    run slurm-statecheck --json --target 24.05 "$STATE"
    assert_findings "step-id-duplicate:$job:kills-jobs"
}

@test "two jobs with one SLUID" {
    use_state 26.05
    local held later
    held=$(job_named held) later=$(job_named later)
    spoil "$held" sluid SAMESAME
    spoil "$later" sluid SAMESAME
    run slurm-statecheck --json "$STATE"
    assert_findings "job-id-duplicate:$later:refuses-to-start"
}

@test "a heterogeneous job without its leader, or without a component" {
    use_state 23.11
    local leader
    leader=$(job_named het)
    remove_record $((leader + 1))
    run slurm-statecheck --json "$STATE/job_state"
    assert_findings "het-job-broken:$leader:kills-jobs"

    use_state 23.11
    remove_record "$leader"
    run slurm-statecheck --json "$STATE/job_state"
    assert_findings "het-job-broken:$((leader + 1)):kills-jobs"
}

@test "running tasks of an array without its head" {
    use_state 23.11
    remove_record "$(record_of "$(job_named sweep)" .array_job_id)"
    run slurm-statecheck --json "$STATE/job_state"
    assert_status 1
    assert_json '[.findings[] | .code + " " + .job.display_id] | join(",")' \
        "array-head-missing 10_1,array-head-missing 10_2"
}

@test "a running job from a release that the target no longer talks to" {
    use_state 22.05
    local job
    job=$(job_named batch-only)
    spoil "$job" start_protocol_ver '\x24\0'
    run slurm-statecheck "$STATE"
    assert_status 0
    run slurm-statecheck --json --target 23.02.8 "$STATE"
    assert_findings "job-protocol-too-old:$job:kills-jobs"
    assert_output_has "protocol of Slurm 20.11"
}

@test "cons_res data stops only 23.11.0" {
    use_state 22.05
    local job
    job=$(job_named held)
    spoil "$job" select.plugin_id '\0\0\0\x65'
    run slurm-statecheck --json --target 23.11.0 "$STATE"
    assert_findings "job-plugin-removed:$job:refuses-to-start"
    run slurm-statecheck --target 23.11.1 "$STATE"
    assert_status 0
}

@test "the last step number stops only loaders that know it before they load the steps" {
    mutant 23.11 two-steps next_step_id number=0xfffffff0
    assert_status 0
    run slurm-statecheck --json --target 24.05 "$STATE"
    assert_findings "job-field-invalid:$JOB:refuses-to-start"
}

@test "a plugin that the saving release itself lacks" {
    mutant 24.11 held select.plugin_id number=110
    assert_findings "job-field-invalid:$JOB:refuses-to-start"
}

@test "a job's GRES whose counts cover too few nodes" {
    mutant 22.05 gpu 'gres_requested[0].node_cnt' number=2
    assert_findings "job-gres-short:$JOB:crashes"
    mutant 20.11 gpu 'gres[0].node_counts' clear
    assert_findings "job-gres-short:$JOB:crashes"
    mutant 26.05 gpu 'gres_allocated[0].device_counts[0].has_counts' number=1 \
        'gres_allocated[0].device_counts[0].counts' array=1
    assert_json '.findings[0] | "\(.code):\(.job_id)"' "job-gres-short:$JOB"
}

@test "counts that slurmctld works out again may be absent from a request" {
    mutant 22.05 gpu 'gres_requested[0].node_counts' clear
    assert_status 0
}

@test "a step's GRES that is short, or that its job has no devices for" {
    mutant 24.11 gpu 'steps[2].gres_allocated[0].node_cnt' number=2
    assert_findings "step-arrays-short:$JOB:crashes"
    mutant 24.11 gpu 'gres_allocated[0].has_devices' number=0
    assert_findings "step-arrays-short:$JOB:crashes"
}

@test "each array of a step that slurmctld trusts" {
    local row
    for row in 'accounting.out_total clear' 'accounting.in_max array=1'; do
        mutant 24.11/linear two-steps "steps[2].${row% *}" "${row#* }"
        assert_findings "step-arrays-short:$JOB:crashes"
    done
    for row in 'layout.cpus_per_task_values array=1,1,1' 'cpu_alloc_values clear' 'cpu_alloc_reps array=0'; do
        mutant 24.11 gpu "steps[2].${row% *}" "${row#* }"
        assert_findings "step-arrays-short:$JOB:crashes"
    done
}

@test "a saved credential stops 25.11 again" {
    mutant 25.05 two-steps 'steps[2].layout.net_credential' text=old
    assert_status 0
    run slurm-statecheck --json --target 25.11 "$STATE"
    assert_findings "step-credential-saved:$JOB:refuses-to-start"
}

@test "steps of a job that has ended" {
    mutant 23.11 gpu job_state number=3
    assert_json '[.findings[] | "\(.code):\(.effect)"] | unique[]' step-outlives-job:degraded
    run slurm-statecheck --json --target 24.11 "$STATE"
    assert_json '[.findings[] | "\(.code):\(.effect)"] | unique[]' step-outlives-job:crashes
}

@test "a running job that is marked for requeueing" {
    mutant 22.05 two-steps job_state number=0x401
    assert_findings "job-requeue-flag-stale:$JOB:requeues-jobs"
}

@test "a scrontab job without its schedule" {
    mutant 22.05 held bit_flags number=0x400000
    assert_findings "job-cron-entry-missing:$JOB:crashes"
}

@test "a reason past the scheduler's table" {
    mutant 23.11 later state_reason number=221
    assert_status 0
    run slurm-statecheck --json --target 24.05 "$STATE"
    assert_findings "job-reason-unknown:$JOB:crashes"
}

@test "a task id without an array id" {
    mutant 22.05 held array_task_id number=0
    assert_findings "array-id-missing:$JOB:refuses-to-start"
    mutant 22.05 two-steps array_task_id number=0
    assert_findings "array-id-missing:$JOB:degraded"
    mutant 22.05 cancelled array_task_id number=3
    assert_findings "array-id-missing:$JOB:degraded"
}

@test "an array's head that has lost its waiting tasks is ended, and its running tasks go on" {
    local change head
    for change in clear text= text=x text=0x0; do
        use_state 22.05
        head=$(slurm-statecheck dump --json "$STATE" | jq '.jobs[] | select(.array).job_id')
        "$BUILD_DIR/tests/differential/mutate" "$STATE"/job_state{,} "$head" array.task_ids "$change"
        run slurm-statecheck --json "$STATE"
        assert_findings "array-tasks-missing:$head:kills-jobs"
    done
    slurm-statecheck repair --output "$STATE.repaired" "$STATE"
    run slurm-statecheck dump --json "$STATE.repaired"
    assert_json "[.jobs[] | select(.array_job_id == $head).state] | sort" '["FAILED","RUNNING","RUNNING"]'
}

@test "null variables are removed, and the job's others stay" {
    mutant 22.05 two-steps details.env_sup add
    assert_findings "job-variable-missing:$JOB:degraded"
    mutant 24.11 held details.env_sup add 'details.env_sup[0]' text=KEPT=1
    assert_status 0
    cp "$STATE/job_state" "$BATS_TEST_TMPDIR/sound"
    mutant 24.11 held details.env_sup add details.env_sup add details.env_sup add 'details.env_sup[1]' text=KEPT=1
    assert_findings "job-variable-missing:$JOB:crashes"
    slurm-statecheck repair --output "$STATE.repaired" "$STATE"
    cmp "$BATS_TEST_TMPDIR/sound" "$STATE.repaired/job_state"
}

@test "a pending job with no CPUs for a task crashes 23.11 and later, and comes back held" {
    mutant 23.02 later details.orig_cpus_per_task clear
    assert_status 0
    mutant 23.11 later details clear
    assert_findings "job-details-missing:$JOB:crashes"
    mutant 23.11 later details.multi_core clear
    assert_findings "job-details-missing:$JOB:degraded"
    mutant 23.11 two-steps details.orig_cpus_per_task clear
    assert_findings "job-cpus-per-task-zero:$JOB:degraded"
    mutant 23.11 later details.orig_cpus_per_task clear
    assert_findings "job-cpus-per-task-zero:$JOB:crashes"
    rm -f "$STATE/job_state.old"
    run slurm-statecheck repair --json --output "$STATE.repaired" "$STATE"
    assert_json '[.verdict, .jobs[].actions[]] | join(" ")' "ok mended held"
}

@test "required nodes that are no host list" {
    mutant 22.05 two-steps details.req_nodes 'text=cn[1-'
    assert_findings "job-nodes-malformed:$JOB:kills-jobs"
}

@test "a step that overlaps all others needs no CPU arrays" {
    mutant 24.11 two-steps 'steps[3].cpu_alloc_reps' clear
    assert_status 0
}

@test "memory arrays may be empty only where nothing reads them" {
    mutant 26.05 suspended resources.memory_allocated clear
    assert_findings "job-resources-short:$JOB:crashes"
    mutant 26.05 gpu resources.memory_used clear
    assert_findings "job-resources-short:$JOB:crashes"
    mutant 26.05 finished resources.memory_allocated clear resources.memory_used clear
    assert_status 0
}

@test "a step's devices for fewer nodes than its job has, or a job's for none" {
    mutant 26.05 gpu 'gres_allocated[0].node_cnt' number=0
    assert_findings "step-arrays-short:$JOB:crashes"
    mutant 26.05 two-steps 'steps[2].gres_allocated' add 'steps[2].gres_allocated[0].node_cnt' number=1 \
        'steps[2].gres_allocated[0].has_devices' number=1
    assert_findings "step-arrays-short:$JOB:crashes"
}

@test "cons_res data in a step, in state that is too new for it" {
    mutant 24.11 two-steps 'steps[3].select.plugin_id' number=101
    assert_findings "job-field-invalid:$JOB:refuses-to-start"
}

@test "a step on a node that slurm.conf lacks" {
    mutant 22.05 two-steps 'steps[3].layout.node_list' text=gone
    assert_findings "step-outside-job:$JOB:degraded"
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_findings "step-outside-job:$JOB:kills-jobs"
}

@test "a step numbered as any step" {
    mutant 26.05 two-steps 'steps[3].step_number' number=0xfffffffe
    assert_findings "step-id-duplicate:$JOB:kills-jobs"
}

@test "a step with tasks that is saved as pending" {
    mutant 22.05 two-steps 'steps[3].step_state' number=0
    assert_findings "step-state-wrong:$JOB:crashes"
}

@test "repair clears a stray flag or reason, and the job stays as it was" {
    local row
    for row in 'two-steps RUNNING job_state 0x401' 'two-steps RUNNING bit_flags 0x400000' 'later PENDING state_reason 999'; do
        read -ra row <<<"$row"
        mutant 24.11 "${row[0]}" "${row[2]}" "number=${row[3]}"
        assert_status 2
        slurm-statecheck repair --output "$STATE.repaired" "$STATE"
        assert_equal "$(STATE=$STATE.repaired record_of "$JOB" .state)" "${row[1]}"
    done
}

@test "runs of CPU counts that cover too few nodes, and resources with no row of sockets" {
    mutant 22.05 batch-only resources.cpu_array_reps array=0
    assert_findings "job-resources-short:$JOB:crashes"
    mutant 22.05 cancelled resources add
    assert_findings "job-resources-short:$JOB:crashes"
}

@test "a count of nodes that the loader of GRES rejects" {
    mutant 22.05 gpu 'steps[2].gres_requested[0].node_cnt' number=0xffffffff
    assert_findings "job-field-invalid:$JOB:refuses-to-start"
}

@test "a step's GRES whose nodes in use do not fit its count of nodes" {
    mutant 22.05 gpu 'steps[2].gres_allocated[0].node_cnt' number=0
    assert_findings "step-arrays-short:$JOB:crashes"
}

@test "from 22.05 a pending job outlives a fault in its last run's nodes" {
    mutant 22.05 requeued resources.nodes 'text=cn[1-'
    assert_findings "job-node-count-wrong:$JOB:degraded"
}

@test "an extern step may keep nodes that its job gave up, but only those of slurm.conf" {
    mutant 22.05 batch-only 'steps[0].layout.node_list' text=cn4
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_status 0
    mutant 22.05 batch-only 'steps[0].layout.node_list' text=gone
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_findings "step-outside-job:$JOB:kills-jobs"
}

@test "a job with no nodes that waits for them to boot, under power saving" {
    mutant 26.05 held job_state number=0x4000
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_status 0
    echo ResumeProgram=/bin/true >>"$STATE/../slurm.conf"
    run slurm-statecheck --json --conf "$STATE/../slurm.conf" "$STATE"
    assert_findings "job-configuring-flag-stale:$JOB:crashes"
}

@test "a numbered step that waits is a fault until 26.05" {
    mutant 24.11 two-steps 'steps[3].step_state' number=0 'steps[3].layout' clear
    assert_findings "step-state-wrong:$JOB:crashes"
    mutant 26.05 two-steps 'steps[3].step_state' number=0 'steps[3].layout' clear
    assert_status 0
}
