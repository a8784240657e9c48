# Whatever goes wrong around the plugin, jobs end as they would have, and nothing is left behind.
load capture

setup_file() {
    CLUSTER_NODES=1 capture_cluster_start
}

setup() {
    capture_setup "run_dir=$CLUSTER/run.$BATS_TEST_NUMBER" capture=exit
}

teardown() {
    rm -f "$CRASHLOG_OFF_FILE"
    crashlog_install
    assert_nodes_are_up
}

# with OPTION...: adds to this test's plugstack line.
with() {
    sed -i "s|\$| $*|" "$CLUSTER/plugstack.conf"
}

with_bpf() {
    needs_bpf
    with capture=bpf "${@:-run_dir=/run/crashlog}"
}

# replace_helper NAME SCRIPT
replace_helper() {
    rm "$CRASHLOG_HELPERS/$1"
    printf '#!/bin/bash\n%s\n' "$2" | install -m 755 /dev/stdin "$CRASHLOG_HELPERS/$1"
}

assert_logged() {
    wait_until 60 grep -qF "$1" "$CLUSTER/log/slurmd.cn1.log"
}

# signal_watchers SIGNAL: those of this cluster, which has a pid namespace of its own.
signal_watchers() {
    local pid
    for pid in $(pgrep --exact crashlog-watch); do
        kill "-$1" "$pid"
    done
}

link_is_gone() {
    ! bpftool link show id "$1"
}

crashlog_map_is_empty() {
    local id
    for id in $(held_ids cn1 map_id); do
        [[ $(bpftool map show id "$id") != *"name $1 "* ]] ||
            [[ $(bpftool --json map dump id "$id" | jq length) == 0 ]] || return
    done
}

# The sum of the counters by which an exit skips the map of marks. Only the programs hold them.
counted_marks() {
    local link map
    for link in $(held_ids cn1 link_id); do
        bpftool --json prog show id "$(bpftool --json link show id "$link" | jq .prog_id)"
    done | jq --slurp 'map(.map_ids[]) | unique[]' | while read -r map; do
        [[ $(bpftool map show id "$map") != *".bss "* ]] || bpftool --json map dump id "$map"
    done | jq '[.. | .marks_in_class? | arrays] | add | add'
}

@test "past the step's cap, crashes are counted" {
    with max_step_records=2
    job srun --ntasks=5 victim abort
    assert_records '[(map(.count) | add), (map(select(.pid != null)) | length)]' '[5,2]'
}

@test "a crash loop is counted to its end" {
    with_bpf max_step_records=3
    job srun victim children 1100
    assert_records '[(map(.count) | add), (map(select(.pid != null)) | length)]' '[1100,3]'
}

@test "after 1,500 like crashes of its children, a task's own crash and the next job's are described" {
    with_bpf max_user_records=100
    job srun victim aborts-last 1500
    assert_records 'map(.count) | add' 1501
    assert_records '[map(.count), (map([.cause, (.frames | any(.function == "main"))]) | unique)]' \
        '[[1,1,1,1,1,1,1,1,1492,1],[["abort",true]]]'
    job srun victim segfault
    assert_records 'map([.cause, .frames[0].function])' '[["null-pointer","write_to_null"]]'
}

@test "unlike stacks cannot use up the room that is kept for tasks and for new faults" {
    with_bpf max_step_records=32 max_user_records=64
    job srun sh -c 'victim paths 100; victim double-free; exec victim segfault'
    assert_records '[(map(.count) | add), (map(select(.pid != null))[-2:][] | .cause)]' \
        '[102,"heap-corruption","null-pointer"]'
    for _ in 1 2 3; do
        job srun --ntasks=16 victim segfault
    done
    job srun victim abort
    assert_records 'map(.cause)' '["abort"]'
}

@test "a directory for cores that hangs costs neither the backtrace nor the report" {
    needs_core_files
    skip_unless "needs FUSE" test -c /dev/fuse
    with_bpf timeout=3
    mkdir "$WORK/cores"
    hang_directory "$WORK/cores"
    job prlimit --core=unlimited srun --crashlog-cores="$WORK/cores" victim segfault
    unhang_directory "$WORK/cores"
    assert_output_has write_to_null
    assert_output_has "It was not copied to $WORK/cores"
    assert_records 'map([.frames[0].function, .core.status])' '[["write_to_null","present"]]'
}

@test "a user who has met the caps does not silence another" {
    with max_user_records=2 max_node_records=2
    job srun --ntasks=3 victim abort
    assert_records 'map(select(.pid != null)) | length' 2
    job_of bob srun victim segfault
    assert_records 'map(.signal)' '["SIGSEGV"]'
}

@test "bad options are ignored" {
    with wait=soon capture=magic max_step_bytes=-1 colour=red
    job srun victim segfault
    assert_status 139
    assert_records length 1
}

@test "a store that is full or cannot be made costs the job nothing" {
    mkdir "$WORK/full"
    mount -t tmpfs -o size=4k,nr_inodes=1 tmpfs "$WORK/full"
    for options in "dir=$WORK/full/store" "dir=/dev/null/store spool=$WORK/full/spool run_dir=$WORK/full/run"; do
        with "$options"
        job srun victim segfault
        assert_status 139
        assert_output_has SIGSEGV
    done
    wait_until 60 watchers_have_ended
    umount "$WORK/full"
}

@test "a recorder that hangs is left behind, and then killed" {
    with wait=1 timeout=2
    replace_helper crashlog-record 'exec sleep 600'
    job srun victim segfault
    assert_status 139
    wait_for_job "$JOB" FAILED
    wait_until 60 watchers_have_ended
    run pgrep --full 'sleep 600'
    assert_status 1
}

@test "an analysis that hangs or dies still leaves a record and a word to the user" {
    with wait=1 timeout=1
    for script in 'exec sleep 600' 'echo -n "{\"serial\":0,"; kill -KILL $$'; do
        replace_helper crashlog-analyze "$script"
        job srun victim segfault
        assert_status 139
        assert_output_has "1 process crashed on cn1"
        assert_records 'map([.signal, .cause])' '[["SIGSEGV","unknown"]]'
    done
}

@test "the analysis runs as the user, and holds none of the watcher's descriptors" {
    with_bpf
    replace_helper crashlog-analyze "exec >>$WORK/seen; echo uid \$UID \$EUID; exec ls -l /proc/self/fd/"
    job srun victim segfault
    output=$(<"$WORK/seen")
    assert_output_has "uid $(id -u alice) $(id -u alice)"
    assert_output_has "$CLUSTER/bin/victim"
    refute_output_has socket:
    refute_output_has anon_inode:
    refute_output_has /run/crashlog
}

@test "a watcher that is stopped delays its step only briefly" {
    with wait=0
    start_held_batch 'exit 7'
    signal_watchers STOP
    release_batch
    finish_batch FAILED
    assert_logged "crashlog-watch does not answer"
    signal_watchers CONT
    wait_until 60 watchers_have_ended
}

@test "what a killed watcher leaves in the kernel is cleared" {
    needs_command bpftool
    with_bpf
    start_held_batch 'victim segfault; true'
    signal_watchers KILL
    release_batch
    finish_batch COMPLETED
    wait_until 60 crashlog_map_is_empty crashlog_steps
    run crashlog_map_is_empty crashlog_pages
    assert_status 1
    job srun true
    wait_until 60 crashlog_map_is_empty crashlog_pages
    wait_until 60 crashlog_map_is_empty crashlog_crash
}

@test "a process's mark and its count go with the process" {
    needs_command bpftool
    with_bpf
    start_batch 'victim children 20; for i in 1 2 3; do (sleep 600 & echo $! >>orphans); done
        touch ready; until [ -e seen ]; do sleep 0.1; done; kill $(cat orphans)'
    wait_until 60 test -e "$WORK/ready"
    wait_until 60 eval '(($(counted_marks) >= 3))'
    touch "$WORK/seen"
    finish_batch COMPLETED
    wait_until 60 crashlog_map_is_empty crashlog_member
    wait_until 60 eval '[[ $(counted_marks) == 0 ]]'
}

@test "the off file stops capture in running steps and new ones, until it is removed" {
    with_bpf
    start_held_batch 'victim segfault; srun victim abort; true'
    touch "$CRASHLOG_OFF_FILE"
    release_batch
    finish_batch COMPLETED
    assert_records length 0
    rm "$CRASHLOG_OFF_FILE"
    job srun victim abort
    assert_records length 1
}

@test "a running step keeps recording after the plugin is removed, and new jobs run" {
    start_held_batch 'exec victim segfault'
    rm -r "$CRASHLOG_PREFIX"
    release_batch
    finish_batch FAILED
    assert_output_has SIGSEGV
    assert_records length 1
    job srun true
    assert_status 0
}

@test "a plugin without its helpers says so in slurmd's log alone" {
    with helper_dir=/nowhere
    job srun sh -c 'exit 4'
    assert_status 4
    refute_output_has crashlog
    assert_logged "cannot run /nowhere/crashlog-watch"
}

@test "the programs outlast a restart of slurmd under a job, and go with their last holder" {
    needs_command bpftool
    with_bpf
    local links
    links=$(held_ids cn1 link_id)
    start_held_batch 'victim segfault; true'
    daemon_stop cn1
    node_start cn1
    wait_until 60 grep -q "using capture=bpf" "$CLUSTER/log/cn1.out"
    assert_equal "$(held_ids cn1 link_id)" "$links"
    release_batch
    finish_batch COMPLETED
    assert_records 'map(.layer)' '["bpf"]'

    daemon_stop cn1 KILL
    for link in $links; do
        wait_until 60 link_is_gone "$link"
    done
    node_start cn1
    wait_until 60 grep -q "slurmd started" "$CLUSTER/log/cn1.out"
}

@test "when slurmstepd is killed, its watcher records what it has and leaves" {
    needs_command bpftool
    with_bpf
    start_batch 'victim segfault; echo $PPID >pid.new; mv pid.new pid; exec sleep 60'
    wait_until 60 test -e "$WORK/pid"
    kill -KILL "$(<"$WORK/pid")"
    scancel "$JOB"
    assert_records 'map(.signal)' '["SIGSEGV"]'
    wait_until 60 crashlog_map_is_empty crashlog_steps
}
