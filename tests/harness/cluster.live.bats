#!/usr/bin/env bats
# The private cluster works, and is private.

load cluster

setup_file() {
    cluster_start
}

@test "an ordinary user's step runs on every node" {
    run as_user alice srun --nodes=4 sh -c 'echo "$SLURMD_NODENAME $(id -un)"'
    assert_status 0
    assert_equal "$(sort <<<"$output" | paste -sd,)" "cn1 alice,cn2 alice,cn3 alice,cn4 alice"
}

@test "the cluster can reach nothing but loopback" {
    assert_equal "$(ip -brief address | awk '$2 != "DOWN" { print $1 }')" lo
}
