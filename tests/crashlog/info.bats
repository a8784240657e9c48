#!/usr/bin/env bats
# slurm-crashlog info: groups, the merged tree, and jobs that share an id.

load records

setup() {
    records_setup
}

@test "the first failure comes first, ranks are folded, and stacks are merged" {
    put '((0, 1, 2, 3, 7) | {rank: ., node: "cn\(1 + (. / 4 | floor))", stack: ["wait", "step", "main"]}),
        {rank: 5, node: "cn2", age: 70, cause: "assertion", advice: "Read it.", stack: ["check", "step", "main"],
         limits: {stack: 8388608}},
        {rank: 6, node: "cn2", age: 50, stack: ["main"]}'
    run slurm-crashlog info 1
    assert_status 0
    assert_output_has ": 7 crashes"
    assert_equal "$(grep -E '^(First failure|Then)' <<<"$output")" "\
First failure: assertion in heat, rank 5 on cn2
Then: null-pointer in heat, ranks 0-3,7 on cn[1-2]
Then: null-pointer in heat, rank 6 on cn2"
    assert_output_has "Advice:    Read it."
    assert_output_has "stack 8.0 MiB"
    assert_equal "$(sed '1,/^Merged stacks/d' <<<"$output")" "\
  main (heat)  [ranks 0-3,5-7 on cn[1-2]]
  +- step (heat)  [ranks 0-3,5,7 on cn[1-2]]
  |  +- check (heat)  [rank 5 on cn2]
  |  |  => assertion
  |  \`- wait (heat)  [ranks 0-3,7 on cn[1-2]]
  |     => null-pointer
  \`- => null-pointer  [rank 6 on cn2]"
    run slurm-crashlog info 1 --json
    assert_json '[.runs[0].groups[].ranks]' '["5","0-3,7","6"]'
    assert_json '.crashes[.runs[0].groups[2].crash_indexes[0]].rank' 6
}

@test "a real crash comes before an earlier kill by the job's own user, but not before root's" {
    put '{age: 90, cause: "killed", signal: "SIGKILL", user_id: 7, sender: {pid: 5, user_id: 7}}, {user_id: 7},
        {job_id: 2, age: 90, cause: "killed", user_id: 7, sender: {pid: 5, user_id: 0}}, {job_id: 2, user_id: 7}'
    run slurm-crashlog info 1
    assert_equal "$(grep -oE '^(First failure|Then|Also): [a-z-]+' <<<"$output" | paste -sd,)" \
        "First failure: null-pointer,Also: killed"
    run slurm-crashlog info 2
    assert_output_has "First failure: killed"
}

@test "an array's tasks are folded, and a long list is cut" {
    put 'range(0; 200; 2) | {job_id: (101 + .), array_job_id: 100, array_task_id: .}'
    run slurm-crashlog info 100
    assert_output_has "array tasks 0,2,4,"
    assert_output_has ",... (100 in all) on cn1"
    assert_equal "${lines[-1]}" "  --array=$(seq -s, 0 2 198)"
}

@test "the tasks to run again are those of every cause, and only an array has them" {
    put '((1, 2, 7) | {job_id: (101 + .), array_job_id: 100, array_task_id: .}),
        {job_id: 104, array_job_id: 100, array_task_id: 3, cause: "abort"}, {job_id: 5}'
    run slurm-crashlog info --json 100
    assert_json '.runs[0].array_tasks' 1-3,7
    run slurm-crashlog info 5
    refute_output_has --array
}

@test "a requeued job's runs are told apart" {
    put '{restart_count: 0, age: 500}, {restart_count: 1, rank: 1}'
    run slurm-crashlog info 1
    assert_output_has "after 1 requeue: 1 crash"
    refute_output_has "ranks 0-1"
    assert_equal "$(slurm-crashlog list 1 | awk '{ print $NF }' | paste -sd' ')" "Restarts 0 1"
}

@test "a reused id shows only its latest job, however the reuse shows" {
    put '{job_id: 1, age: 500, user_id: 64999}, {job_id: 1},
        {job_id: 2, age: 500, job_start_time: ($now - 600)}, {job_id: 2, step_id: "1", job_start_time: ($now - 100)},
        {job_id: 3, age: 500, step_start_time: ($now - 600)}, {job_id: 3, step_start_time: ($now - 100)},
        {job_id: 4, age: 500, restart_count: 2}, {job_id: 4, restart_count: 0},
        {job_id: 5, age: (80 * 86400)}, {job_id: 5, step_id: "1"}'
    for job in 1 2 3 4 5; do
        output=$(slurm-crashlog info "$job" --json 2>"$BATS_TEST_TMPDIR/note")
        assert_json '[.crashes[].time_us / 1000000]' "[$((NOW - 60))]"
        grep -q "left out 1 record of an earlier job" "$BATS_TEST_TMPDIR/note"
        run slurm-crashlog info "$job" --json --duplicates
        assert_json '[.runs[].superseded]' '[true,false]'
    done
}

@test "a job that claims to be a task of another user's neither hides nor splits it" {
    put '{age: 90}, {job_id: 2, array_job_id: 1, array_task_id: 0, user_id: 64999, age: 80}, {rank: 1}'
    run slurm-crashlog info 1 --json
    assert_json '[.runs[] | [.job, .count, .superseded]]' '[["1",2,false],["1_0",1,false]]'
}

@test "the steps and nodes of one job stay together" {
    put '{age: 900, step_start_time: ($now - 901)}, {age: 880, node: "cn2", step_start_time: ($now - 890)},
        {age: 100, step_id: "1", step_start_time: ($now - 110)}, {step_id: "batch", step_start_time: ($now - 902)}'
    run slurm-crashlog info 1 --json
    assert_json '[.runs[].count]' '[4]'
}

@test "a core on another node, or with a handler, comes with the command that fetches it" {
    put '{host: "elsewhere", core: {status: "present", path: "/tmp/it is", node_local: true, bytes: 1}},
        {job_id: 2, host: "elsewhere", core: {status: "piped", command: "coredumpctl dump 7"}}'
    run slurm-crashlog info 1
    assert_output_has "srun --ntasks=1 --nodelist=cn1 cp -- '/tmp/it is' core.100"
    run slurm-crashlog debug 2
    assert_status 1
    assert_output_has "srun --ntasks=1 --nodelist=cn1 sh -c 'coredumpctl dump 7'"
}

@test "debug says why there is no core, or no program" {
    put '{core: {status: "none", reason: "the core size limit is 0", advice: "Raise it."}}'
    run slurm-crashlog debug 1
    assert_status 1
    assert_output_has "the core size limit is 0"
    assert_output_has "Raise it."
    run slurm-crashlog debug 1 --core="$SLURM_CONF"
    assert_status 1
    assert_output_has "cannot read the executable (give another with --executable): cannot open /opt/heat"
}

@test "a user's text cannot become one of gdb's options or commands" {
    put '{executable: "-ex", frames: [{function: "f\nshell id", file: "f.c"}]}'
    cd "$BATS_TEST_TMPDIR"
    touch --date=yesterday ./-ex 1234
    run slurm-crashlog debug 1 --core=1234 --dry-run -- -batch
    assert_equal "$output" "gdb --quiet '--se=./-ex' '--core=./1234' '--eval-command=backtrace 30' -batch"
}
