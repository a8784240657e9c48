#!/usr/bin/env bats
# slurm-crashlog stacks, and the stacks of cancelled steps.
# shellcheck disable=SC2154 # endings.bash sets $report

load endings

setup_file() {
    CLUSTER_NODES=2 endings_cluster_start
}

setup() {
    capture_setup
}

teardown() {
    [[ -z ${JOB:-} ]] || scancel "$JOB"
}

stacks() {
    run as_user "$1" slurm-crashlog stacks "${@:2}"
}

@test "the owner and root see a running job's ranks merged, and nobody else does" {
    needs_mpi
    start_ready "srun --mpi=pmix $GENTLY mpi-ranks hang 2" --nodes=2 --ntasks-per-node=2
    for user in alice root; do
        stacks "$user" "$JOB"
        assert_status 0
        assert_matches "$output" "rank 2 on cn2: in write_restart at mpi-ranks.c:$(marked_line mpi-ranks.c HANG) \(mpi-ranks\), idle.*
  ranks 0-1,3 on cn\[1-2\]: waiting in MPI_Allreduce, called from main.*Merged stacks"
    done
    stacks bob "$JOB"
    assert_status 2
    assert_output_has "Only its owner and root"
    # Slurm itself refuses the step that would ask.
    run as_user bob srun --jobid="$JOB" --overlap --export=SLURM_CRASHLOG_STACKS=1 /bin/true
    refute_output_has crashlog-stacks
    stacks alice --json "$JOB.0"
    assert_json '[.silent_nodes, (.runs[0].groups | map(.ranks)), (.crashes | map([.kind, .step_id]) | unique)]' \
        '[null,["2","0-1,3"],[["stack","0"]]]'
    assert_equal "$(job_state "$JOB")" RUNNING
    assert_equal "$(crashlog_list "$JOB" --kind=all | jq .crashes)" '[]'
}

@test "ranks of mpirun that all wait for each other are shown so" {
    needs_mpi
    start_ready "mpirun $GENTLY mpi-ranks receive 3" --nodes=2 --ntasks-per-node=2
    stacks alice "$JOB"
    assert_output_has "rank 3 on cn2: waiting in MPI_Recv, called from write_restart"
    assert_output_has "ranks 0-2 on cn[1-2]: waiting in MPI_Allreduce"
    assert_output_has "all of these ranks were waiting for others"
}

@test "Python's frames and threads come with it, also on a node without BPF" {
    crashlog_configure capture=exit
    start_ready "/usr/bin/python3 $CLUSTER/bin/pool.py deadlock"
    stacks alice "$JOB"
    assert_output_has "3 processes on cn1: in work at pool.py:$(marked_line pool.py LOCK), idle"
    assert_output_has "waiting in watch at pool.py:$(marked_line pool.py WATCH)"
}

@test "a job whose calls a stop would disturb runs on unharmed" {
    start_ready "waits fragile"
    for _ in 1 2 3 4 5; do
        stacks alice "$JOB"
        assert_output_has "waiting in write_much"
        assert_output_has "in wait_for_events"
    done
    touch "$WORK/stop"
    finish_batch 'COMPLETED|FAILED'
    assert_equal "$(job_state "$JOB") $output" "COMPLETED ready"
}

@test "nothing is read from a process that is not dumpable, or from another job" {
    start_ready "waits deadlock"
    local other=$JOB
    rm "$WORK/out"
    start_ready "waits private"
    stacks alice --verbose "$JOB"
    scancel "$other"
    assert_output_has "waits, with no stack"
    refute_output_has take_lock
}

@test "it works from within another job, and names the nodes that do not answer" {
    start_ready "srun waits poll" --nodes=2
    run as_user alice srun --ntasks=1 --cpus-per-task=4 slurm-crashlog stacks "$JOB"
    assert_output_has "ranks 0-1 on cn[1-2]: in await_input"
    touch "$CRASHLOG_OFF_FILE"
    stacks alice "$JOB"
    rm "$CRASHLOG_OFF_FILE"
    assert_status 2
    assert_output_has "no node of the job answered"
}

@test "a cancelled job has its stacks taken only with --crashlog=full" {
    needs_bpf
    start_ready "srun waits poll" --nodes=2
    scancel "$JOB"
    wait_until 90 watchers_have_ended
    load_all "$JOB"
    load_report
    assert_no_crash
    rm "$WORK/out"
    start_ready "waits poll" --crashlog=full
    scancel "$JOB"
    load_all "$JOB"
    load_report
    assert_reported "When the step was cancelled"
    assert_reported "in await_input at waits.c"
    assert_json '.crashes | map(.cause) | unique' '["cancelled"]'
}

@test "a cancelled step leaves nothing, and no file stays in run_dir" {
    start_ready "srun waits poll; true" --nodes=2
    scancel "$JOB.0"
    wait_until 90 watchers_have_ended
    load_all "$JOB"
    load_report
    assert_no_crash
    assert_equal "$(find /run/crashlog -name '*step.*')" ""
}
