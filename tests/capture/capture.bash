# What the live tests of capture share. Each job is alice's, in a directory of the test's own.
# shellcheck disable=SC2034 # the assertions read $output

# shellcheck source=../harness/crashlog.bash
source "${BASH_SOURCE[0]%/*}/../harness/crashlog.bash"

capture_cluster_start() {
    ulimit -S -c 0
    crashlog_cluster_start "$@"
    cluster_install "$BUILD_DIR/tests/capture/victim"
}

capture_setup() {
    WORK=$CLUSTER/work/$BATS_TEST_NUMBER
    install -d -m 1777 "$WORK"
    crashlog_configure "$@"
}

# job_of USER COMMAND...: runs srun or sbatch as bats' `run` does, and sets $JOB.
job_of() {
    run as_user "$1" env --chdir="$WORK" "${@:2}"
    JOB=$(newest_job)
}

job() {
    job_of alice "$@"
}

newest_job() {
    squeue --noheader --states=all --format=%A --sort=-i | sort -n | tail -1
}

# start_batch SCRIPT [OPTION...]: sets $JOB. The job's output goes to $WORK/out.
start_batch() {
    JOB=$(as_user alice sbatch --parsable --chdir="$WORK" --output="$WORK/out" --wrap="$1" "${@:2}")
}

# finish_batch STATE: waits for $JOB to reach it, and sets $output to the job's.
finish_batch() {
    wait_for_job "$JOB" "$1"
    output=$(<"$WORK/out")
}

batch() {
    start_batch "$@"
    finish_batch 'COMPLETED|FAILED|OUT_OF_MEMORY'
}

# start_held_batch SCRIPT [OPTION...]: the job is running, and goes on to SCRIPT at release_batch.
start_held_batch() {
    mkfifo -m 666 "$WORK/gate"
    start_batch "touch started; read line <gate; $1" "${@:2}"
    wait_until 60 test -e "$WORK/started"
}

release_batch() {
    echo >"$WORK/gate"
}

watchers_have_ended() {
    ! pgrep --exact --runstates D,R,S,T 'crashlog-(watch|record|analyz)e?'
}

# assert_records FILTER EXPECTED: what jq makes of $JOB's crashes, once every helper has ended.
assert_records() {
    wait_until 90 watchers_have_ended
    assert_equal "$(crashlog_list "$JOB" | jq --compact-output --raw-output ".crashes | $1")" "$2"
}

assert_nodes_are_up() {
    assert_equal "$(sinfo --noheader --states=down,drain,fail --format=%N)" ""
}

# hang_directory DIR: covers it with a file system whose server never answers.
hang_directory() {
    spawn fuse sh -c 'exec 9<>/dev/fuse
        mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0,allow_other hung "$1"
        exec sleep 600' - "$1"
    wait_until 60 grep "^hung " /proc/self/mounts
}

unhang_directory() {
    daemon_stop fuse KILL
    rm "$CLUSTER/pid/fuse"
    umount --lazy --no-canonicalize "$1"
}

needs_core_files() {
    skip_unless "cores here do not go to the working directory" grep -qE '^[^|@/]+$' /proc/sys/kernel/core_pattern
}

needs_bpf() {
    skip_unless "BPF was not built, or cannot be used here" \
        grep -q "crashlog: using capture=bpf" "$CLUSTER/log/slurmd.cn1.log"
}

# held_ids NODE link_id|map_id: the BPF objects that its slurmd keeps open.
held_ids() {
    grep -hs "^$2:" "/proc/$(daemon_pid "$1")"/fdinfo/* | cut -f2 | sort -n
}
