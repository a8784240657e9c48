# Jobs with a /tmp of their own, and where Slurm can, SPANK callbacks inside the job's namespace.
load capture

setup_file() {
    local settings=(JobContainerType=job_container/tmpfs)
    if slurm_at_least 25.11; then
        settings=(NamespaceType=namespace/tmpfs)
    fi
    if slurm_at_least 24.05; then
        settings+=("SlurmdParameters=config_overrides,contain_spank")
    fi
    CLUSTER_NODES=1 CLUSTER_PRIVATE_TMP=1 capture_cluster_start "${settings[@]}"
}

setup() {
    capture_setup
}

@test "a program in the job's private /tmp has its backtrace" {
    needs_bpf
    job srun sh -c "cp $CLUSTER/bin/victim /tmp/private-victim; exec /tmp/private-victim segfault"
    assert_output_has write_to_null
    [[ ! -e /tmp/private-victim ]]
    assert_records 'map([.executable, .frames[0].function])' '[["/tmp/private-victim","write_to_null"]]'
}

@test "a core there is found, and marked as one that Slurm will delete" {
    needs_bpf
    needs_core_files
    job prlimit --core=unlimited srun sh -c 'cd /tmp; exec victim abort'
    assert_records 'map(.core | [.temporary, (.path | startswith("/tmp/"))])' '[[true,true]]'
}
