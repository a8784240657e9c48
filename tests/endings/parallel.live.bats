#!/usr/bin/env bats
# The first rank to fail, where the others were, and lines that arrive in time.
# shellcheck disable=SC2154 # endings.bash sets $report

load endings

setup_file() {
    CLUSTER_NODES=2 endings_cluster_start KillWait=5
}

setup() {
    capture_setup
    needs_bpf
}

teardown() {
    [[ -z ${JOB:-} ]] || scancel "$JOB"
}

# ranks LAUNCHER MODE RANK: four ranks on two nodes.
ranks() {
    needs_mpi
    script "$1 $GENTLY mpi-ranks $2 $3" --nodes=2 --ntasks-per-node=2
    wait_until 90 watchers_have_ended
    load_all "$JOB"
    load_report
}

# assert_story KIND CAUSE RANK MARK OTHERS
assert_story() {
    local line
    line=$(marked_line mpi-ranks.c "$4")
    assert_json '[.crashes[] | select(.kind != "stack") | [.kind, .cause, .rank, .frames[.culprit_frame].line]]' \
        "[[\"$1\",\"$2\",$3,$line]]"
    assert_matches "$report" "crashlog: mpi-ranks (crashed|failed), rank $3 on cn[12]: $2,? .*in write_restart at mpi-ranks.c:$line"
    run slurm-crashlog info "$JOB"
    assert_matches "$output" "First failure: $2 in mpi-ranks, rank $3.*had not failed were here:
  ranks $5 on cn\[1-2\]: waiting in MPI_Allreduce"
}

@test "srun: after a crash, the other ranks on every node are shown" {
    ranks 'srun --mpi=pmix --kill-on-bad-exit' crash 3
    assert_story crash null-pointer 3 CRASH 0-2
    assert_reported "ranks 0-1 on cn1: waiting in MPI_Allreduce"
}

@test "srun: the rank that called MPI_Abort is named, though Slurm kills it too" {
    needs_exit_stacks
    ranks 'srun --mpi=pmix' abort 2
    assert_story failure mpi-abort 2 ABORT 0-1,3
}

@test "srun: the first rank to exit is named, with its status" {
    needs_exit_stacks
    ranks 'srun --mpi=pmix --kill-on-bad-exit' exit 1
    assert_json '[.crashes[] | .exit_code // empty]' '[3]'
    assert_story failure error-exit 1 EXIT 0,2-3
}

@test "mpirun: a crash on another node is told in the job's output" {
    ranks mpirun crash 3
    assert_story crash null-pointer 3 CRASH 0-2
}

@test "mpirun: a crash on its own node has survivors on the other" {
    ranks mpirun crash 0
    assert_story crash null-pointer 0 CRASH 1-3
}

@test "mpirun: MPI_Abort on another node" {
    needs_exit_stacks
    # On a busy machine the exit may come from Open MPI's event loop, with no MPI_Abort in its stack.
    for _ in 1 2 3; do
        ranks mpirun abort 2
        [[ $report == *"rank 2 on cn2: error-exit, exit status 7 in libevent"* ]] || break
    done
    assert_story failure mpi-abort 2 ABORT 0-1,3
}

@test "mpirun: an exit on its own node" {
    needs_exit_stacks
    ranks mpirun exit 1
    assert_story failure error-exit 1 EXIT 0,2-3
}

@test "mpirun: a log that it writes itself is not overwritten, and srun's words stay unseen" {
    ranks '>log 2>&1 mpirun' crash 3
    assert_reported "crashlog: mpi-ranks crashed, rank 3 on cn2"
    assert_equal "$(grep -v ^crashlog: <<<"$report")" ""
    grep -q "exited on signal 11" "$WORK/log"
}

@test "in a collective timeout, the rank that is still alive is shown beside those that abort" {
    all_of script 'srun --kill-on-bad-exit sh -c "
        [ \$SLURM_PROCID = 3 ] && exec waits deadlock; sleep 1; exec crash assertion"' --nodes=2 --ntasks-per-node=2
    wait_until 90 watchers_have_ended
    run slurm-crashlog info "$JOB"
    assert_output_has "First failure: assertion in crash"
    assert_output_has "rank 3 on cn2: in main at waits.c:$(marked_line waits.c JOIN)"
}

@test "a worker's crash is told while its parent hangs, and only once" {
    start_batch "/usr/bin/python3 $CLUSTER/bin/pool.py crash"
    wait_until 60 grep -q Details "$WORK/out"
    assert_equal "$(job_state "$JOB")" RUNNING
    scancel "$JOB"
    finish_batch CANCELLED
    assert_output_has "in work at pool.py:$(marked_line pool.py CRASH)"
    assert_equal "$(grep -c 'pool.py crashed' <<<"$output")" 1
}

@test "a crash whose handler hangs is told and recorded while the step runs" {
    start_batch "srun waits hung-handler"
    wait_until 60 grep -q Details "$WORK/out"
    assert_equal "$(job_state "$JOB")" RUNNING
    scancel "$JOB"
    load_all "$JOB"
    load_report
    assert_reported "waits crashed, rank 0 on cn1: null-pointer, SIGSEGV (SEGV_MAPERR at 0x8) in store at waits.c:$(marked_line waits.c FAULT)"
    assert_crash '[.kind, (.evidence | test("handler had not ended"))]' '["crash",true]'
}

@test "a handler that has returned is not taken for one that hangs" {
    all_of script "waits recovers"
    assert_no_crash
}
