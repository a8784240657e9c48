#!/usr/bin/env bats
# How slurm-crashlog merges and filters the records of failures and stacks.

load ../crashlog/records

setup() {
    records_setup
}

STACK='{kind: "stack", cause: "time-limit", signal: null, culprit_frame: 0}'
WAITING="$STACK"' + {signature: "w", stack: ["MPI_Barrier", "main"], culprit_frame: 1,
    activity: {state: "busy", waiting_in: "MPI_Barrier"}}'

@test "ranks are merged across nodes, the smallest group first, with its least duration" {
    put "$WAITING"' + ({ranks: "0-1,3-255", count: 255}, {node: "cn2", rank: 256, ranks: "256-509", count: 254}),
        '"$STACK"' + {signature: "s", stack: ["write_restart", "main"]} +
        ({rank: 2, activity: {state: "idle", seconds: 11000}}, {rank: 510, node: "cn2", activity: {state: "idle", seconds: 20000}}),
        '"$STACK"' + {rank: null, signature: "b", activity: {supervising: true}}'
    run slurm-crashlog info 1
    assert_equal "$(sed -n '/^At the time limit/,/^$/p' <<<"$output")" "\
At the time limit, the processes were here:
  ranks 2,510 on cn[1-2]: in write_restart (heat), idle for 3 hours
  ranks 0-1,3-509 on cn[1-2]: waiting in MPI_Barrier, called from main (heat)
  It looks stuck: the processes that were not waiting for others did no work for 3 hours."
    assert_equal "$(listed Node 1 --kind=stack --rank=300)" cn2
}

@test "no hang is claimed while a process computes, has only just stopped, or is not known" {
    local activity job=0
    for activity in '{state: "busy", seconds: 900}' '{state: "idle", seconds: 3}' '{}'; do
        job=$((job + 1))
        put "{job_id: $job} + $STACK"' + {stack: ["main"]} + ({activity: {state: "idle", seconds: 900}},
            {rank: 1, signature: "b", activity: '"$activity"'})'
        run slurm-crashlog info "$job"
        assert_output_has "idle for 15 minutes"
        refute_output_has stuck
    done
}

@test "--kind chooses among the kinds, and only info shows all by itself" {
    put '{}, {kind: "failure", rank: 1, cause: "error-exit", signal: null, exit_code: 1}, '"$WAITING"' + {rank: 2}'
    assert_equal "$(listed Kind)" crash
    assert_equal "$(listed Kind --kind=failure,stack)" "failure stack"
    assert_equal "$(listed Kind --kind=all)" "crash failure stack"
    assert_equal "$(slurm-crashlog summary --json | jq .crash_count)" 1
    assert_equal "$(slurm-crashlog summary --json --kind=crash,failure | jq .crash_count)" 2
    slurm-crashlog summary --prometheus="$BATS_TEST_TMPDIR/metrics"
    assert_equal "$(grep -cE 'error-exit|time-limit' "$BATS_TEST_TMPDIR/metrics")" 0
    run slurm-crashlog info 1 --json
    assert_json '[.runs[0].count, [.runs[0].groups[].kind], (.crashes | length)]' '[1,["crash","failure","stack"],3]'
    run slurm-crashlog list --kind=hang
    assert_status 2
    assert_output_has "not a kind: hang"
}
