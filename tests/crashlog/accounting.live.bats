#!/usr/bin/env bats
# With a real slurmdbd, and a controller that starts its job ids again. Needs MariaDB.

load live
load ../data/profiles/database

setup_file() {
    skip_unless "crashlog.so was not built" test -e "$BUILD_DIR/crashlog.so"
    needs_command mariadbd
    needs_command slurmdbd
    ulimit -S -c 0
    cluster_prepare
    crashlog_install
    cluster_install "$BUILD_DIR/tests/crashlog/faulty"
    CLUSTER_NODES=1 cluster_configure AccountingStorageType=accounting_storage/slurmdbd \
        AccountingStorageHost=localhost
    database_start
    mount -t tmpfs spool /var/spool
    echo "optional $CRASHLOG_PREFIX/lib/slurm/crashlog.so dir=$CRASHLOG_DIR admin_comment=any-node" \
        >"$CLUSTER/plugstack.conf"
    controller_start
    nodes_start
}

setup() {
    export WORK=$CLUSTER/work
    rm -f /var/spool/slurm-crashlog/*/.last-comment
}

accounted() {
    [[ $(sacct --allocations --noheader --parsable2 --format="$2" --jobs="$1" | sort | paste -sd' ') == "$3" ]]
}

@test "sacct shows the crash of a job that ended with it" {
    needs_bpf
    job srun faulty
    wait_until 60 accounted "$JOB" state,admincomment \
        "FAILED|crashlog: null-pointer SIGSEGV in faulty at read_cell on cn1"
}

@test "the task that has its array's id is the only one to get the comment" {
    needs_bpf
    start_batch 'if [ $SLURM_JOB_ID = $SLURM_ARRAY_JOB_ID ]; then faulty; touch crashed
        else until [ -e crashed ]; do sleep 0.2; done; sleep 3; fi' --array=1-2
    wait_until 60 accounted "$JOB" jobid,state,admincomment \
        "${JOB}_1|COMPLETED| ${JOB}_2|COMPLETED|crashlog: null-pointer SIGSEGV in faulty at read_cell on cn1"
}

@test "info asks the database about a job that the controller has forgotten, and keeps a reused id apart" {
    job srun false
    wait_until 60 accounted "$JOB" state FAILED
    controller_stop
    rm -r "$CLUSTER"/state/job_state*
    controller_start
    run slurm-crashlog info "$JOB"
    assert_status 1
    assert_output_has "Slurm says: FAILED, exit code 1:0"

    # slurmd refuses an id that it has seen lately.
    daemon_stop cn1
    rm -r "$CLUSTER/spool/cn1"
    node_start cn1
    job srun faulty abort
    assert_equal "$JOB" 1
    run slurm-crashlog info 1 --duplicates --json
    assert_json '[.runs[] | [.superseded, .groups[0].count]]' '[[true,1],[false,1]]'
}
