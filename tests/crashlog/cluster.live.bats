#!/usr/bin/env bats
# Two users and four nodes, from the crash to the faulty line, with a store that root cannot write.

load live
load records

setup_file() {
    store_cluster_start
    slurm-crashlog init-store
    [[ -g $CLUSTER/bin/crashlog-read ]]
}

setup() {
    capture_setup
}

teardown() {
    [[ ! -e $CLUSTER/pid/fuse ]] || unhang_store
    mount -o remount,rw "$CLUSTER/shared"
}

@test "ranks are grouped by stack, with the first failure first" {
    needs_bpf
    # The others start once rank 5 has been recorded.
    job srun --nodes=4 --ntasks-per-node=2 --wait=0 sh -c '[ $SLURM_PROCID != 5 ] || exec faulty abort
        for try in $(seq 120); do slurm-crashlog info $SLURM_JOB_ID >/dev/null && break; sleep 0.5; done
        exec faulty'
    wait_until 60 has_records "$JOB" 8
    run as_user alice slurm-crashlog info "$JOB"
    assert_status 0
    assert_equal "$(grep -E '^(First failure|Then)' <<<"$output")" "\
First failure: abort in faulty, rank 5 on cn3
Then: null-pointer in faulty, ranks 0-4,6-7 on cn[1-4]"
    assert_output_has "faulty.c:7"
    [[ ${output#*Merged stacks} == *'+- main at faulty.c:19 (faulty)  [rank 5 on cn3]'* ]]

    run slurm-crashlog summary --jobs="$JOB" --json
    assert_json '[.signatures[] | [.count, .nodes]]' '[[7,"cn[1-4]"],[1,"cn3"]]'
}

@test "real records fit the schema" {
    needs_jsonschema
    crashlog_configure max_step_records=1
    job srun --ntasks=3 --nodes=1 faulty
    assert_records 'map(.count) | add' 3
    mapfile -t files < <(find "$CRASHLOG_DIR" -name '*.json')
    conforms "${files[@]}"
}

@test "each user reads only their own records, and admins read all" {
    job srun faulty
    local alices=$JOB
    job_of bob srun faulty
    wait_until 60 has_records "$alices,$JOB" 2
    assert_equal "$(crashes_of alice -o user "$alices,$JOB")" alice
    assert_equal "$(crashes_of bob -o user)" bob
    assert_equal "$(crashes_of bob -o user --user=alice)" ""
    assert_equal "$(crashes_of slurm -o user "$alices,$JOB")" "alice bob"
    assert_equal "$(squashed slurm-crashlog -n -o user "$alices,$JOB" | xargs)" "alice bob"
    assert_equal "$(setpriv --reuid=bob --regid=bob --groups=slurm-crashlog slurm-crashlog -n -o user "$alices")" alice

    run as_user bob slurm-crashlog info "$alices"
    assert_status 1
    assert_output_has "belongs to another user"
    run as_user bob ls -R "$CRASHLOG_DIR" "$CLUSTER"/crashlog-spool
    refute_output_has .json
    run as_user bob cat "$(find "$CRASHLOG_DIR" -name "$alices.*.json")"
    assert_output_has "Permission denied"
}

@test "a user can neither forge, change nor block a record" {
    job srun faulty
    wait_until 60 has_records "$JOB" 1
    file=$(find "$CRASHLOG_DIR" -name "$JOB.*.json")
    for attempt in "echo >>$file" "rm -f $file" "touch ${file%.*.json}.0000000000000000.json" \
        "mkdir $CRASHLOG_DIR/v1/2099-01-01" "mv $CRASHLOG_DIR/v1 $CRASHLOG_DIR/v0" \
        "touch $(echo "$CLUSTER"/crashlog-spool/queue-*)/${file##*/}"; do
        run as_user alice sh -c "$attempt"
        assert_output_has "Permission denied"
    done

    # Nor will the reader follow a link from a store of the user's own making into the real one.
    as_user bob sh -c "mkdir $WORK/mine && ln -s $CRASHLOG_DIR/v1 $WORK/mine/v1"
    run as_user bob crashlog-read "$WORK/mine" 0 9000000000000000
    refute_output_has schema_version

    # Even where an admin has left the store open, what a user puts there is not believed.
    forged=${file%.*.json}.0000000000000000.json
    install -o alice -m 644 "$file" "$forged"
    run slurm-crashlog list "$JOB" --noheader --format=jobid
    rm "$forged"
    assert_output_has "only uid $(id -u slurm) is trusted"
    assert_equal "${lines[*]:1}" "$JOB.0"
}

@test "root cannot write the store, and a delayed record goes with a later step or with flush" {
    run squashed touch "$CRASHLOG_DIR/v1/by-root"
    assert_output_has "Permission denied"
    for deliver in "srun true" "squashed slurm-crashlog flush"; do
        mount -o remount,ro "$CLUSTER/shared"
        job srun faulty
        assert_records length 0
        run as_user alice slurm-crashlog info "$JOB"
        assert_status 1
        assert_output_has "not delivered yet"
        assert_output_has "Slurm says: FAILED"

        mount -o remount,rw "$CLUSTER/shared"
        $deliver
        wait_until 60 has_records "$JOB" 1
        assert_equal "$(find "$CRASHLOG_DIR" -name "$JOB.*" -printf '%u %g %m')" "slurm slurm-crashlog 640"
    done
}

@test "a hung store holds up neither the job nor monitoring, and the record arrives later" {
    skip_unless "needs FUSE" test -c /dev/fuse
    hang_store
    job srun faulty
    assert_status 139
    run slurm-crashlog --monitoring --timeout=1 3>&-
    assert_status 3
    assert_output_has "may be hung"
    # Neither waited for the recorder to reach its time limit.
    pgrep --exact crashlog-watch
    unhang_store
    slurm-crashlog flush
    assert_records length 1
    assert_nodes_are_up
}

one_recorder_is_left() {
    [[ $(pgrep --count --exact real-record) == 1 ]]
}

@test "a hung store holds one recorder, even if the spool cannot be written" {
    skip_unless "needs FUSE" test -c /dev/fuse
    for spool in "$WORK/spool" /proc/spool; do
        crashlog_configure spool="$spool" timeout=600
        hang_store
        job srun --nodes=4 faulty
        wait_until 30 one_recorder_is_left
        unhang_store
        wait_until 60 watchers_have_ended
    done
}

@test "a spool that cannot be written loses nothing while the store is well" {
    crashlog_configure spool=/proc/spool
    job srun faulty
    assert_records length 1
}

@test "debug reaches the faulty line, as the user and without the reader's group" {
    needs_command gdb
    needs_core_files
    cp "$CLUSTER/bin/faulty" "$WORK/my \"odd\" \$program"
    job sh -c 'ulimit -c unlimited; srun ./my*'
    assert_records 'map(.core.status)' '["present"]'
    for runner in "as_user alice" command; do
        run $runner slurm-crashlog debug "$JOB" -- -batch -ex 'shell id'
        assert_output_has "in read_cell (cell=0x0) at "
        assert_output_has "faulty.c:7"
        assert_output_has "$(id alice)"
    done
    rm "$WORK"/core*
    run as_user alice slurm-crashlog debug "$JOB"
    assert_status 1
    assert_output_has "is gone"
}

@test "a requeued job's runs are not mixed" {
    start_batch 'srun faulty; [ -n "$SLURM_RESTART_COUNT" ] || sleep 600' --requeue
    wait_until 60 has_records "$JOB" 1
    scontrol requeue "$JOB"
    wait_for_job "$JOB" PENDING
    sleep 2 # a node refuses a launch in the second in which it ended the last run
    scontrol update JobId="$JOB" StartTime=now
    wait_until 90 has_records "$JOB" 2
    run as_user alice slurm-crashlog info "$JOB" --json
    assert_json '[.runs[] | [.restart_count, .count]]' '[[0,1],[1,1]]'
}

comment_of() {
    scontrol show job "$1" | sed -n 's/^ *AdminComment=\(.*[^ ]\) *$/\1/p'
}

has_comment() {
    [[ $(comment_of "$1") == *crashlog:* ]]
}

@test "a job gets one AdminComment, which keeps what was there, and a node sends few" {
    needs_bpf
    for case in "any-node [1-4] 4" "first-node 1 2"; do
        read -r policy node node_count <<<"$case"
        crashlog_configure admin_comment="$policy"
        rm -f "$WORK"/{gate,started} "$CLUSTER"/crashlog-spool/*/.last-comment
        start_held_batch 'srun faulty; srun faulty; touch ended; sleep 600' --nodes="$node_count" --nodelist=cn1
        scontrol update JobId="$JOB" AdminComment='billed: "a|b"'
        release_batch
        wait_until 60 has_records "$JOB" $((2 * node_count))
        wait_until 60 has_comment "$JOB"
        [[ $(comment_of "$JOB") =~ ^'billed: "a|b"; crashlog: null-pointer SIGSEGV in faulty at read_cell on cn'$node$ ]]
        scancel "$JOB"
        assert_equal "$(grep -c "crashlog: .* for JobId=$JOB\$" "$CLUSTER/log/slurmctld.log")" 1
    done
    touch "$CLUSTER"/crashlog-spool/*/.last-comment
    job srun faulty
    assert_records length 1
    assert_equal "$(comment_of "$JOB")" ""
}

@test "each crash sends one line to syslog" {
    needs_command /usr/bin/python3
    # A private /dev, so that the socket is this test's own.
    mkdir "$WORK/dev"
    mount -t tmpfs dev "$WORK/dev"
    cp -a /dev/{null,zero,random,urandom,fd,stdin,stdout,stderr} "$WORK/dev"
    mount --bind "$WORK/dev" /dev
    spawn syslog /usr/bin/python3 -uc 'import socket
log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
log.bind("/dev/log")
while True: print(log.recv(9999).decode(errors="replace"))'
    wait_until 60 test -S /dev/log
    job srun --ntasks=2 --nodes=1 faulty
    assert_records length 2
    wait_until 60 grep -q "event=crash.* rank=1 " "$CLUSTER/log/syslog.out"
    wait_until 60 grep -q "event=crash.* rank=0 " "$CLUSTER/log/syslog.out"
    daemon_stop syslog
    umount --lazy /dev
    assert_equal "$(grep -c "crashlog: event=crash .*job_id=$JOB .*signal=\"SIGSEGV\"" "$CLUSTER/log/syslog.out")" 2
}

@test "doctor passes a healthy node, and names each fault" {
    needs_bpf
    run slurm-crashlog doctor --json
    assert_json '[.verdict, (.checks[] | .check)] | join(" ")' "ok listed plugin helpers steps bpf spool store cores"

    mount -o remount,ro "$CLUSTER/shared"
    run slurm-crashlog doctor
    assert_status 1
    assert_output_has "Read-only file system"
    mount -o remount,rw "$CLUSTER/shared"

    crashlog_configure colour=red capture=psychic off_file=/etc/passwd
    run slurm-crashlog doctor
    assert_status 0
    assert_output_has "ignores colour=red"
    assert_output_has "ignores capture=psychic"
    assert_output_has "no crash is recorded while"

    crashlog_configure spool=/proc/spool
    run slurm-crashlog doctor
    assert_status 1
    assert_output_has "cannot create /proc/spool"

    : >"$CLUSTER/plugstack.conf"
    run slurm-crashlog doctor
    assert_status 1
    assert_output_has "does not list crashlog.so"
}

@test "init-store hands a store that the plugin made to a new group" {
    "$BUILD_DIR/tests/crashlog/put-records" dir="$WORK/local" spool="$WORK/spool" \
        < <(NOW=$EPOCHSECONDS records "{user_id: $(id -u alice)}")
    chgrp -R root "$WORK/local" && chmod 700 "$WORK/local/v1"
    run as_user alice slurm-crashlog list --dir="$WORK/local"
    assert_status 2
    assert_output_has "init-store"
    slurm-crashlog init-store --dir="$WORK/local" --owner=root
    assert_equal "$(crashes_of alice --dir="$WORK/local" -o jobid)" 1.0
    assert_equal "$(crashes_of bob --dir="$WORK/local" -o jobid)" ""
    run slurm-crashlog init-store --dir="$WORK/local" --owner=bob
    assert_status 2
    assert_output_has "belongs to uid 0"
}

@test "init-store takes over an empty directory" {
    mkdir -m 700 "$WORK/empty"
    slurm-crashlog init-store --dir="$WORK/empty"
    assert_equal "$(stat --format='%U %G %a' "$WORK/empty"{,/v1} | paste -sd,)" \
        "slurm root 755,slurm slurm-crashlog 2750"
}
