# The BPF layer: which processes it sees, whose they are, and what it brings back.
# shellcheck disable=SC2030,SC2031 # each test has its own $JOB
load capture

setup_file() {
    CLUSTER_NODES=2 capture_cluster_start
}

setup() {
    capture_setup
    needs_bpf
}

@test "slurmd logs the layer, and the nodes of one host share one copy of the programs" {
    grep -q "crashlog: using capture=bpf" "$CLUSTER/log/slurmd.cn1.log"
    [[ $(held_ids cn1 link_id) ]]
    assert_equal "$(held_ids cn1 link_id)" "$(held_ids cn2 link_id)"
}

@test "a child of a batch script that ends well has its cause and backtrace" {
    batch 'sh -c "victim segfault; true"; true'
    assert_equal "$(job_state "$JOB")" COMPLETED
    assert_output_has write_to_null
    assert_records 'map([.step_id, .layer, .cause, .si_code, .frames[0].function, .frames[1].function, .dropped])' \
        '[["batch","bpf","null-pointer","SEGV_MAPERR","write_to_null","main",[]]]'
}

@test "an orphan, and a child that never ran exec, are seen" {
    job srun victim orphan
    assert_records 'map([.rank, .frames[0].function])' '[[0,"write_to_null"]]'
}

@test "threads that fault together make one record" {
    job srun victim threads
    assert_records 'map(.frames[0].function)' '["write_to_null"]'
}

@test "glibc's last words are quoted" {
    job srun victim double-free
    assert_records 'map([.cause, (.message | test("double free"))])' '[["heap-corruption",true]]'
}

# Not so in a pid namespace, such as these tests', before Linux 6.9. Asking the loader would let a
# hook that fails to load pass for this.
sees_memory_at_exit() {
    printf '%s\n' 6.9 "$(uname -r)" | sort --version-sort --check=quiet
}

@test "the original fault is kept when its handler raises it again or exits" {
    job srun sh -c 'victim reraise; victim handler-exits'
    assert_status 174
    local fault='["SEGV_MAPERR","write_to_null"]' expected
    expected="[$fault,$fault]"
    sees_memory_at_exit || expected="[$fault]" # only its stack shows that it was in the handler
    assert_records 'map([.si_code, .frames[0].function])' "$expected"
}

@test "a fault that is survived, a failure, a broken pipe and a timeout are no crashes" {
    job srun sh -c 'victim survive; false; yes | true; timeout -s KILL 0.1 sleep 60; sleep 60 & kill $!; wait'
    assert_records length 0
}

@test "a wrapper that repeats its child's signal is not a second crash" {
    job srun sh -c 'victim segfault; kill -SEGV $$'
    assert_records 'map(.executable)' "[\"$CLUSTER/bin/victim\"]"
}

@test "scancel is no crash, whatever signal it sends" {
    start_held_batch true
    scancel --full --signal=ABRT "$JOB"
    finish_batch FAILED
    assert_records length 0
    rm "$WORK"/{gate,started}
    start_held_batch true
    scancel "$JOB"
    finish_batch CANCELLED
    assert_records length 0
}

@test "a job's kill of its own process is no crash, and does not hide a real one" {
    needs_command /usr/bin/python3
    local script='sleep 60 & kill -KILL $!; wait; sleep 60 & kill -ABRT $!; wait; sh -c "kill -KILL \$\$"
        timeout --signal=SEGV 0.1 sleep 60
        /usr/bin/python3 -c "import subprocess; subprocess.run([\"sleep\", \"60\"], timeout=0.1)"
        srun sh -c "echo \$\$ >pid.new; mv pid.new pid; exec sleep 60" &
        until [ -e pid ]; do sleep 0.1; done; kill -KILL $(cat pid); wait
        victim segfault; true'
    # Slurm 25.05 starts a script with SIGCHLD blocked, and then dash's wait can hang.
    SCRIPT=$script batch 'exec env --default-signal=CHLD sh -c "$SCRIPT"'
    assert_records 'map(.cause)' '["null-pointer"]'
    assert_equal "$(grep -c '^crashlog: .* crashed' <<<"$output")" 1
}

# start_handling HOW...: a step of a batch job, with a task for each way to handle a signal.
start_handling() {
    local how rank=0
    for how; do
        echo "$((rank++)) ${WRAPPER:-} victim handles $how"
    done >"$WORK/tasks"
    start_batch "srun --wait=0 --multi-prog tasks; true" --nodes=1 --ntasks=$#
    for how; do
        wait_until 60 test -e "$WORK/ready.$how"
    done
}

@test "scancel is no crash when a handler raises its signal again, aborts or exits" {
    for signal in ABRT 11; do # scancel has no name for SEGV
        rm -rf "$WORK"/ready.*
        start_handling open-mpi restarts faulthandler aborts exits
        scancel --signal=$signal "$JOB.0"
        finish_batch COMPLETED
        assert_records length 0
        refute_output_has crashed
    done
}

@test "scancel is no crash when a wrapper repeats the signal" {
    WRAPPER="victim wraps victim wraps" start_handling none
    scancel --signal=ABRT "$JOB.0"
    finish_batch COMPLETED
    assert_records length 0
}

@test "a signal that was survived does not hide a later abort" {
    start_handling survives
    wait_until 60 pgrep --runstates S --full "victim handles"
    scancel --signal=ABRT "$JOB.0"
    finish_batch COMPLETED
    assert_records 'map(.cause)' '["abort"]'
}

@test "a signal from outside that a handler raises again is still the sender's" {
    start_handling open-mpi
    as_user alice /bin/kill -ABRT "$(pgrep --full '^[^ ]*victim handles')"
    finish_batch COMPLETED
    assert_records 'map([.cause, .sender.name])' '[["killed","kill"]]'
}

@test "one line has one signature wherever its pointer points, and no bystander is named" {
    job srun sh -c 'victim write 0; victim write 0x10000000; victim write; victim overrun; true'
    assert_records 'map(.cause)' '["null-pointer","invalid-address","protection-fault","protection-fault"]'
    assert_records '.[:3] | map(.signature) | unique | length' 1
    assert_records '.[2:] | map(.evidence | sub(".*read-only "; ""))' "[\"memory of $CLUSTER/bin/victim.\",\"memory.\"]"
}

@test "the advice for a core fits what started the program" {
    batch 'victim segfault; OMPI_COMM_WORLD_RANK=1 victim segfault; srun victim segfault; true'
    assert_records 'map(.core.advice | [test("job script"), test("mpirun"), test("srun")] | index(true))' '[0,1,2]'
}

@test "under torchrun each worker has its own rank, and RANK alone means nothing" {
    job srun sh -c 'export PMIX_RANK=0
        for rank in 4 5; do RANK=$rank LOCAL_RANK=$((rank - 4)) WORLD_SIZE=8 victim segfault; done
        RANK=9 victim segfault; true'
    assert_output_has "ranks 0,4-5"
    assert_records 'map(.rank)' '[4,5,0]'
}

@test "ranks that Slurm kills because another failed are no crashes" {
    job srun --ntasks=3 --nodes=2 --kill-on-bad-exit sh -c '[ $SLURM_PROCID = 1 ] && exec victim abort; exec sleep 60'
    assert_records 'map([.rank, .signal])' '[[1,"SIGABRT"]]'
}

@test "a kill from outside the job names its sender" {
    start_batch 'echo $$ >pid.new; mv pid.new pid; exec sleep 60'
    wait_until 60 test -e "$WORK/pid"
    as_user alice /bin/kill -KILL "$(<"$WORK/pid")"
    finish_batch FAILED
    assert_records 'map([.cause, .signal, .sender.name, .sender.user_id])' "[[\"killed\",\"SIGKILL\",\"kill\",$(id -u alice)]]"
}

@test "a failure with the address space at its limit is out of memory" {
    job srun prlimit --as=$((64 << 20)) victim grow
    assert_records 'map([.cause, .limits.address_space])' "[[\"out-of-memory\",$((64 << 20))]]"
}

@test "nothing is taken from inside a process that is not dumpable" {
    job srun victim undumpable secret-argument
    assert_records 'map([.signal, .fault_address, .frames, (tostring | test("secret"))])' '[["SIGSEGV",null,[],false]]'
}

@test "jobs that share a node each get their own crashes, and other processes nobody's" {
    start_held_batch 'victim abort' --nodelist=cn1
    local first=$JOB
    run as_user alice victim segfault
    job_of bob srun --nodelist=cn1 victim double-free
    release_batch
    assert_records 'map([.cause, .user_id])' "[[\"heap-corruption\",$(id -u bob)]]"
    JOB=$first
    assert_records 'map([.cause, .user_id])' "[[\"abort\",$(id -u alice)]]"
}

@test "array tasks and heterogeneous components keep their ids" {
    start_batch 'srun victim abort' --array=3,5
    wait_for_job "$JOB" FAILED
    assert_records 'map([.array_job_id, .array_task_id]) | sort' "[[$JOB,3],[$JOB,5]]"
    job srun --ntasks=1 true : --ntasks=1 victim abort
    assert_records 'map([.job_id, .het_job_id, .het_job_offset, .rank])' "[[$JOB,$((JOB - 1)),1,1]]"
}

@test "a program in mount and pid namespaces of its own is found through the host" {
    mkdir -m 777 "$WORK"/{inside,outside}
    install -m 755 "$CLUSTER/bin/victim" "$WORK/outside"
    job srun unshare --map-root-user --mount --pid --fork sh -c 'mount --bind outside inside; inside/victim segfault; true'
    assert_records 'map([.executable, .frames[0].function])' "[[\"$WORK/inside/victim\",\"write_to_null\"]]"
}

@test "a program on a container's own file system is found through its parent" {
    mkdir -m 777 "$WORK/inside"
    job srun unshare --map-root-user --mount sh -c \
        'mount -t tmpfs none inside; cp "$(command -v victim)" inside; inside/victim segfault; sleep 1'
    assert_records 'map(.frames[0].function)' '["write_to_null"]'
}

@test "files of an overlay have the paths that the program saw, and not those within their layer" {
    # The layers are in memory, since $WORK may itself be on an overlay.
    mkdir -p /run/layers/{base,top/lib} "$WORK/merged"
    install -m 755 "$BUILD_DIR/tests/capture/victim.so" /run/layers/top/lib
    mount -t overlay -o lowerdir=/run/layers/top:/run/layers/base none "$WORK/merged"
    job srun victim library merged/lib/victim.so
    assert_records 'map(.frames[0] | [.function, .module])' "[[\"write_to_null\",\"$WORK/merged/lib/victim.so\"]]"
    umount --lazy "$WORK/merged"
}

@test "a library that the script deletes straight after the crash is still read" {
    install -m 755 -o alice "$BUILD_DIR/tests/capture/victim.so" "$WORK"
    job srun sh -c 'victim library ./victim.so; sleep 0.1; rm victim.so'
    assert_records 'map(.frames[0] | [.function, (.module | endswith("victim.so"))])' '[["write_to_null",true]]'
}

@test "256 like crashes of one rank are counted against a few that are described" {
    job srun victim children 256
    assert_output_has "256 processes of rank 0"
    # The first to end are described, and they need not be the first to have faulted.
    assert_records '[(map(.count) | sort), (map([.frames[0].function, .signature]) | unique | length)]' \
        '[[1,1,1,1,1,1,1,1,248],1]'
}

@test "256 ranks that crash at once make 256 records, each with its backtrace" {
    job srun bash -c 'for rank in $(seq 0 255); do PMI_RANK=$rank victim segfault & done; wait'
    assert_records '[(map(.rank) | unique | length), (map(.frames[0].function) | unique)]' '[256,["write_to_null"]]'
}
