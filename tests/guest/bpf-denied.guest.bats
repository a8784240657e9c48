# With BPF denied, a real slurmd in the initial namespaces falls back to the process connector.
load guest

setup_file() {
    CLUSTER_NODES=1 capture_cluster_start
}

setup() {
    capture_setup
}

# restart_node [WRAPPER...]
restart_node() {
    daemon_stop cn1
    rm "$CLUSTER/log/slurmd.cn1.log"
    spawn cn1 "$@" slurmd -D -N cn1
    wait_until 120 grep "slurmd started" "$CLUSTER/log/slurmd.cn1.log"
}

assert_the_connector_records() {
    run cat "$CLUSTER/log/slurmd.cn1.log"
    assert_output_has "cannot use capture=bpf"
    assert_output_has "using capture=connector"
    batch 'victim segfault; true'
    assert_output_has SIGSEGV
    assert_records 'map([.layer, .step_id, .signal])' '[["connector","batch","SIGSEGV"]]'
    assert_equal "$(job_state "$JOB")" COMPLETED
}

@test "slurmd without the capabilities for BPF records the signal of a batch script's child" {
    restart_node setpriv --bounding-set=-bpf,-perfmon,-sys_admin
    assert_the_connector_records
}

# Last, as it lasts until the next boot.
@test "so does slurmd on a kernel that is locked down" {
    mount -t securityfs securityfs /sys/kernel/security
    echo confidentiality >/sys/kernel/security/lockdown
    restart_node
    assert_the_connector_records
}
