#!/usr/bin/env bats
# Stacks at the time limit. slurmctld looks at the limits every 30 s, so all jobs meet theirs at once.
# shellcheck disable=SC2154 # endings.bash sets $report

load endings

# hang NAME SCRIPT [SBATCH-OPTION...]
hang() {
    as_user alice sbatch --parsable --chdir="$CLUSTER/work" --output="$1.out" --time=10 \
        --wrap="$2" "${@:3}" >"$CLUSTER/work/$1.id"
}

all_are_ready() {
    local id
    for id in "$CLUSTER"/work/*.id; do
        grep -q ready "${id%id}out" || return
    done
}

setup_file() {
    endings_cluster_start KillWait=20
    if command -v mpicc && has_pmix; then
        hang srun "srun --mpi=pmix $GENTLY mpi-ranks hang 2" --nodes=3 --ntasks-per-node=2
        hang mpirun "mpirun $GENTLY mpi-ranks hang 2" --nodes=2 --ntasks-per-node=2
    fi
    mkdir "$CLUSTER/work/nfs"
    hang_directory "$CLUSTER/work/nfs"
    hang pool "/usr/bin/python3 $CLUSTER/bin/pool.py deadlock"
    hang compute "$GENTLY waits compute"
    hang threads "waits deadlock"
    hang blocked "waits open $CLUSTER/work/nfs/input"
    hang checkpoint "exec $GENTLY waits checkpoint"
    hang careless "exec waits careless"
    hang deaf "waits deaf"
    hang step "srun --time=1 waits poll; echo the script goes on" --nodes=2
    hang quiet "waits poll" --crashlog=off
    wait_until 120 all_are_ready
    crashlog_configure capture=exit
    hang no-bpf "waits poll"
    wait_until 60 all_are_ready
    crashlog_configure stacks=no
    hang off "waits poll"
    wait_until 60 all_are_ready
    sleep 26 # long enough to be called stuck
    local id
    # slurmctld refuses the time if it has passed when the request arrives.
    for id in "$CLUSTER"/work/*.id; do
        [[ $id == */step.id ]] || wait_until 60 scontrol update JobId="$(<"$id")" EndTime=now+1
    done
    wait_until 120 grep -q CANCELLED "$CLUSTER/work/off.out"
    wait_until 120 job_is "$(<"$CLUSTER/work/checkpoint.id")" TIMEOUT
    unhang_directory "$CLUSTER/work/nfs"
}

ended() {
    needs_bpf
    load_all "$(<"$CLUSTER/work/$1.id")"
    load_report "$CLUSTER/work/$1.out"
}

# The node that speaks waits only a moment for the others, which is too short for an emulated machine.
lines_are_complete() {
    [[ -z ${TRIAGE_GUEST:-} ]]
}

assert_rank_2_is_stuck() {
    local hang wait
    hang=$(marked_line mpi-ranks.c HANG) wait=$(marked_line mpi-ranks.c WAIT)
    ! lines_are_complete || assert_matches "$report" "At the time limit, the processes were here:
crashlog:   rank 2 on cn[0-9]: in write_restart at mpi-ranks.c:$hang \(mpi-ranks\), idle for [0-9]+ [a-z]+
crashlog:   ranks $1 on cn\[[-,0-9]+\]: waiting in MPI_Allreduce, called from main at mpi-ranks.c:$wait \(mpi-ranks\)
crashlog:   It looks stuck: "
    # Open MPI's mpirun sometimes crashes as it shuts down, which is a crash like any other.
    local ours='[.crashes[] | select(.kind != "crash" or .process_name != "mpirun")]'
    ! lines_are_complete || assert_equal "$(sed -n '/At the time limit/,/Details/p' <<<"$report" | wc -l)" 5
    assert_json "$ours"' | map([.kind, .cause]) | unique' '[["stack","time-limit"]]'
    assert_json "$ours"' | [.[] | select(.activity.supervising | not) | [.ranks, .count]] | sort' "$2"
    run slurm-crashlog info "$JOB"
    assert_status 0
    assert_matches "$output" "write_restart at mpi-ranks.c:$hang \(mpi-ranks\)"
    assert_matches "$output" "Merged stacks.*\[rank 2 on cn[0-9]\].*=> idle.*\[ranks $1 .*=> waiting for other ranks"
}

@test "under srun, the ranks of three nodes are merged, and the one that differs comes first" {
    needs_mpi
    ended srun
    assert_rank_2_is_stuck 0-1,3-5 '[["0-1",2],["2",1],["3",1],["4-5",2]]'
}

@test "under mpirun, the ranks in the batch step and those on the other node are merged" {
    needs_mpi
    ended mpirun
    assert_rank_2_is_stuck 0-1,3 '[["0-1",2],["2",1],["3",1]]'
}

@test "a deadlocked pool gives its Python lines, and one record for its like workers" {
    ended pool
    assert_reported "1 process on cn"
    assert_matches "$report" "in <module> at pool.py:$(marked_line pool.py MAP), idle for"
    assert_matches "$report" "waiting in watch at pool.py:$(marked_line pool.py WATCH)"
    assert_matches "$report" "3 processes on cn[0-9]: in work at pool.py:$(marked_line pool.py LOCK), idle for"
    assert_reported "It looks stuck"
    assert_json '[.crashes[] | select(.script) | select(.script_frames | length > 0) | .count] | sort' '[1,3]'
}

@test "a job that computes needs more time, and is not called stuck" {
    ended compute
    assert_matches "$report" "in relax at waits.c:[0-9]+ \(waits\), computing for [0-9]+ "
    assert_reported "it needs more time"
    [[ $report != *stuck* ]]
}

@test "a thread that waits for a lock is shown beside the first" {
    ended threads
    assert_reported "in main at waits.c:$(marked_line waits.c JOIN)"
    assert_reported "waiting in take_lock at waits.c:$(marked_line waits.c LOCK)"
}

@test "a process in uninterruptible sleep gives what it waits on" {
    ended blocked
    assert_reported "in open_input at waits.c:$(marked_line waits.c OPEN)"
    assert_matches "$report" "in uninterruptible sleep for [0-9]+ [a-z]+, on $CLUSTER/work/nfs/input"
    # Some older kernels name no function for any process.
    [[ $(sleep 9 & sleep 1; cat "/proc/$!/wchan"; kill $!) != 0 ]] || return 0
    assert_json '.crashes | map(.activity.kernel_function // empty | test("fuse"))' '[true]'
}

@test "a job that checkpoints on SIGTERM does so, and its stack is from before the signal" {
    ended checkpoint
    assert_reported "checkpoint written"
    assert_crash '.frames[0].function' relax
}

@test "a process that ignores SIGTERM has its stack taken all the same" {
    ended deaf
    assert_matches "$report" "in await_input at waits.c:$(marked_line waits.c POLL) \(waits\), idle for"
}

@test "a crash on the time limit's signal is not given as the reason why the job ended" {
    ended careless
    run slurm-crashlog info "$JOB"
    assert_matches "$output" "At the time limit.*After the time limit"
}

@test "the user can turn off the lines, and the site the records" {
    ended quiet
    assert_json '.crashes | any(.frames | any(.function == "await_input"))' true
    [[ $report != *crashlog:* ]]
    ended off
    assert_no_crash
}

@test "without BPF, the record says which processes there were and for how long they were idle" {
    ended no-bpf
    assert_matches "$report" "1 process on cn[0-9]: waits, with no stack, idle for [0-9]+ "
}

@test "a step's own limit is told by the step, for all of its nodes" {
    ended step
    ! lines_are_complete || assert_matches "$report" "ranks 0-1 on cn[^ ]+: in await_input at waits.c.*the script goes on"
    assert_json '.crashes | map([.step_id, .cause, .ranks]) | sort' '[["0","time-limit","0"],["0","time-limit","1"]]'
}

@test "lists, summaries and metrics count only crashes, unless they are asked for more" {
    ended pool
    assert_equal "$(slurm-crashlog list --noheader --jobs="$JOB")" ""
    local crashes
    crashes=$(slurm-crashlog list --kind=crash --noheader | wc -l) # of other jobs
    assert_equal "$(slurm-crashlog summary --json | jq .crash_count)" "$crashes"
    run slurm-crashlog summary --monitoring --warning="$crashes" --critical="$crashes"
    assert_status 0
    assert_equal "$(slurm-crashlog list --kind=stack --noheader --parsable2 --format=Kind,Cause | sort -u)" 'stack|time-limit'
    run slurm-crashlog stacks "$JOB"
    assert_output_has "is not running"
    assert_output_has "in work at pool.py"
}
