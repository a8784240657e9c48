# The real slurmctld is the judge of what a fault in each file does to a start.
# shellcheck disable=SC2154 # bats' `run` sets $output

load ../harness/cluster
load edit
load prediction

keep_grown_reservation() {
    cp "$CLUSTER/state/resv_state" "$CLUSTER/resv_state.grown" &&
        slurm-statecheck dump --json "$CLUSTER/resv_state.grown" | grep -E '"name":"grown","node_count":1'
}

grow_reservation() {
    scontrol create reservation ReservationName=grown StartTime=now+4days Duration=60 Users=root \
        Licenses=matlab:1 Flags=ANY_NODES
    scontrol update ReservationName=grown NodeCnt=1
    wait_until 60 keep_grown_reservation
    scontrol update ReservationName=grown PartitionName=batch
}

setup_file() {
    cluster_prepare
    CLUSTER_NODES=2 cluster_configure Licenses=matlab:2 \
        "NodeName=spare NodeHostname=ctl NodeAddr=127.0.0.1 Port=17099 CPUs=1" "PartitionName=debug Nodes=cn1"
    controller_start
    nodes_start
    local job later=(StartTime=now+2days Duration=60 Users=root)
    job=$(submit --hold --wrap=true)
    strigger --set --jobid="$job" --fini --program=/bin/true
    scontrol create reservation ReservationName=kept "${later[@]}" Nodes=cn2
    scontrol create reservation ReservationName=in-debug "${later[@]}" NodeCnt=1 PartitionName=debug
    ! slurm_at_least 21.08 || grow_reservation
    keep
    daemon_stop cn1
    daemon_stop cn2
}

setup() {
    restore
}

@test "each file, cut short, stops the start or does not, as predicted" {
    for file in node_state part_state resv_state trigger_state last_config_lite last_tres \
        assoc_mgr_state assoc_usage qos_usage fed_mgr_state; do
        echo "$file"
        restore
        truncate --size=-3 "$CLUSTER/state/$file"
        assert_start_as_predicted state-file-damaged
    done
}

@test "each file, emptied, stops the start or does not, as predicted" {
    for file in node_state trigger_state last_config_lite last_tres; do
        echo "$file"
        restore
        : >"$CLUSTER/state/$file"
        assert_start_as_predicted state-file-missing
        assert_output_has "$file is empty"
    done
}

@test "a damaged part_state matters with -R, and -i gets past a damaged trigger_state" {
    truncate --size=-3 "$CLUSTER/state/part_state"
    assert_start_as_predicted state-file-damaged -R
    assert_status 2
    restore
    truncate --size=-3 "$CLUSTER/state/trigger_state"
    assert_start_as_predicted state-file-damaged -i
    assert_status 1
}

@test "a partition that the loader rejects ends part_state, but not the start" {
    replace_field "$CLUSTER/state/part_state" state_up 2 '\0\4'
    assert_start_as_predicted state-file-damaged -R
    assert_status 1
    grep "No more partition data" "$CLUSTER/log/slurmctld.out"
}

@test "a trigger that names no job, or no list of nodes, stops the start until it is repaired" {
    set_trigger_resource "$CLUSTER/state/trigger_state"
    assert_start_as_predicted state-file-damaged -i
    assert_output_has '"crashes"'
    restore
    replace_field "$CLUSTER/state/trigger_state" resource_type 2 '\0\2'
    set_trigger_resource "$CLUSTER/state/trigger_state" 'cn[1-'
    rm -f "$CLUSTER/state/trigger_state.old"
    assert_start_as_predicted state-file-damaged
    assert_status 2
    slurm-statecheck repair --output "$BATS_TEST_TMPDIR/out" "$CLUSTER/copy"
    cp "$BATS_TEST_TMPDIR/out/trigger_state" "$CLUSTER/state"
    assert_start_as_predicted ""
}

@test "a trigger on a removed node stops the start, until it is cleared" {
    controller_start
    strigger --set --node=spare --up --program=/bin/true
    controller_stop
    sed -i '/^NodeName=spare/d' "$SLURM_CONF"
    assert_start_as_predicted trigger-unloadable
    assert_status 2

    cp "$CLUSTER/saved.conf" "$SLURM_CONF"
    controller_start
    strigger --clear --id="$(grep -oP 'Trigger \K[0-9]+' <<<"$output")"
    controller_stop
    sed -i '/^NodeName=spare/d' "$SLURM_CONF"
    assert_start_as_predicted ""
}

@test "a trigger on a job that job_state lacks stops the start" {
    find "$CLUSTER/state" -mindepth 1 -delete
    controller_start
    controller_stop
    cp "$CLUSTER/saved/trigger_state" "$CLUSTER/state"
    assert_start_as_predicted trigger-job-gone
    assert_status 2
}

@test "a reservation in a removed partition is dropped, and the others are kept" {
    sed -i '/^PartitionName=debug/d' "$SLURM_CONF"
    assert_start_as_predicted reservation-dropped
    assert_output_has "Reservation in-debug holds partition debug"
    assert_equal "$(scontrol show reservation | grep -oP 'ReservationName=\K\S+' | grep -v grown)" kept
}

# Without its partition, which setup_file went on to give it, as the remedy says.
@test "a reservation that was given nodes later crashes the releases that have that fault" {
    slurm_at_least 21.08 || skip "older releases crash on the update itself"
    local code=
    if slurm_at_least 21.08.7 && { ! slurm_at_least 24.05.7 || [[ $(slurm_version) == 24.11.[0-2] ]]; }; then
        code=reservation-without-partition
    fi
    cp "$CLUSTER/resv_state.grown" "$CLUSTER/state/resv_state"
    assert_start_as_predicted "$code"
}
