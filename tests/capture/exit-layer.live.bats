# The exit-status layer, and the way from a crash to a record and to the job's stderr.
load capture

setup_file() {
    CLUSTER_NODES=2 capture_cluster_start
}

setup() {
    capture_setup capture=exit
}

@test "a segfault with cores off is recorded and told, with why there is no core" {
    job srun --nodelist=cn2 victim segfault
    assert_status 139
    assert_output_has SIGSEGV
    assert_output_has "ulimit -c"
    assert_output_has "slurm-crashlog info"
    assert_records 'map([.job_id, .step_id, .rank, .node, .signal, .layer, .executable, .core.path])' \
        "[[$JOB,\"0\",0,\"cn2\",\"SIGSEGV\",\"exit\",\"$CLUSTER/bin/victim\",null]]"
}

@test "a segfault with cores on is recorded and told, with where the core is" {
    needs_core_files
    job prlimit --core=unlimited srun victim segfault
    local cores=("$WORK"/*)
    assert_output_has "${cores[0]}"
    assert_records 'map([.signal, .core.status, .core.path])' "[[\"SIGSEGV\",\"present\",\"${cores[0]}\"]]"
}

@test "each rank that crashes has its own record, with its node" {
    job srun --nodes=2 --ntasks=4 --distribution=block sh -c '[ $((SLURM_PROCID % 2)) = 0 ] || exec victim abort'
    assert_records 'map([.rank, .node, .signal]) | sort' '[[1,"cn1","SIGABRT"],[3,"cn2","SIGABRT"]]'
}

@test "a failure, a broken pipe and a plain kill are no crashes" {
    job srun --ntasks=3 sh -c 'case $SLURM_PROCID in 0) exit 3 ;; 1) kill -PIPE $$ ;; 2) kill $$ ;; esac'
    refute_output_has crashed
    assert_records length 0
}

@test "--crashlog=off and SLURM_CRASHLOG silence the report but keep the record" {
    job srun --crashlog=off victim segfault
    refute_output_has SIGSEGV
    assert_records length 1
    job SLURM_CRASHLOG=off srun victim segfault
    refute_output_has SIGSEGV
    job SLURM_CRASHLOG=off srun --crashlog=full victim segfault
    assert_output_has SIGSEGV
}

@test "sbatch's --crashlog reaches the batch step and the steps inside it" {
    batch 'srun victim abort; exec victim segfault' --crashlog=off
    refute_output_has slurm-crashlog
    assert_records 'map(.step_id) | sort' '["0","batch"]'
}

@test "report= sets the site's default, which the user overrides" {
    crashlog_configure capture=exit report=off
    job srun victim segfault
    refute_output_has SIGSEGV
    job srun --crashlog=brief victim segfault
    assert_output_has SIGSEGV
}

@test "a bad --crashlog is refused, and a bad SLURM_CRASHLOG only warned of" {
    job srun --crashlog=loud true
    ((status != 0))
    assert_output_has "takes off, brief or full"
    job SLURM_CRASHLOG=loud srun true
    assert_status 0
    assert_output_has "ignoring SLURM_CRASHLOG"
}

@test "a record's cluster and node are Slurm's, whatever the job's environment says" {
    job srun --nodelist=cn1 --export=ALL,SLURMD_NODENAME=forged,SLURM_CLUSTER_NAME=forged victim segfault
    assert_records 'map([.cluster, .node])' '[["test","cn1"]]'
}

@test "the plugin finds its helpers in the build tree too" {
    sed -i "s|$CRASHLOG_PREFIX/lib/slurm|$BUILD_DIR|" "$CLUSTER/plugstack.conf"
    mv "$CRASHLOG_HELPERS" "$CRASHLOG_HELPERS.away"
    job srun victim segfault
    mv "$CRASHLOG_HELPERS.away" "$CRASHLOG_HELPERS"
    assert_records 'map(.signal)' '["SIGSEGV"]'
}

@test "the plugin, which srun and sbatch load too, needs neither libbpf nor libdw" {
    run ldd "$BUILD_DIR/crashlog.so"
    assert_output_has libc.so
    refute_output_has libbpf
    refute_output_has libdw
    refute_output_has libjson
}
