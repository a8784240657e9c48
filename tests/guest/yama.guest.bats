#!/usr/bin/env bats
# slurm-crashlog stacks where Yama lets a user debug only the user's own descendants.

load ../endings/endings

setup_file() {
    echo 1 >/proc/sys/kernel/yama/ptrace_scope
    CLUSTER_NODES=1 endings_cluster_start
}

@test "the user cannot attach to the job, and gets its stacks all the same" {
    capture_setup
    start_ready "/usr/bin/python3 $CLUSTER/bin/pool.py deadlock"
    run as_user alice timeout 20 strace --attach="$(pgrep --oldest --exact python3)"
    assert_output_has "not permitted"
    run as_user alice slurm-crashlog stacks "$JOB"
    assert_output_has "in work at pool.py:$(marked_line pool.py LOCK)"
}
