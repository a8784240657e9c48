# The same judge as in controller.live.bats, for a site with slurmdbd. Needs MariaDB, and takes too
# long for `make check`: run `make check-slurmdbd`.
# shellcheck disable=SC2154 # bats' `run` sets $output

load ../harness/cluster
load ../data/profiles/database
load prediction

setup_file() {
    needs_command mariadbd
    cluster_prepare
    cluster_configure AccountingStorageType=accounting_storage/slurmdbd \
        AccountingStorageHost=127.0.0.1 AccountingStorageEnforce=associations \
        PriorityType=priority/multifactor
    database_start
    manage add cluster test
    controller_start
    wait_until 60 test -s "$CLUSTER/state/priority_last_decay_ran"
    keep
}

@test "each accounting file, cut short, stops the start or does not, as predicted" {
    for file in last_tres assoc_mgr_state assoc_usage qos_usage priority_last_decay_ran; do
        echo "$file"
        restore
        truncate --size=-3 "$CLUSTER/state/$file"
        assert_start_as_predicted state-file-damaged
    done
}

@test "fed_mgr_state stops the start only if its header is damaged" {
    for size in -3 5; do
        restore
        truncate --size="$size" "$CLUSTER/state/fed_mgr_state"
        assert_start_as_predicted state-file-damaged
    done
    assert_status 2
}

@test "each emptied file stops the start or does not, as predicted" {
    for file in node_state resv_state trigger_state assoc_usage qos_usage fed_mgr_state; do
        echo "$file"
        restore
        : >"$CLUSTER/state/$file"
        assert_start_as_predicted state-file-missing
    done
}

@test "with slurmdbd down, the damaged assoc_mgr_state that was a warning stops the start" {
    restore
    daemon_stop slurmdbd
    truncate --size=-3 "$CLUSTER/state/assoc_mgr_state"
    predict
    assert_status 1
    controller_spawn
    wait_until 90 grep "Incomplete assoc mgr state file" "$CLUSTER/log/slurmctld.out"
    wait_until 60 daemon_has_ended slurmctld
}
