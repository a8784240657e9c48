#!/usr/bin/env bats
# What keeps a repair in place away from a controller, and how it fares without root or room.

load ../harness/cluster
load helpers

setup_file() {
    cluster_prepare
    cluster_install "$BUILD_DIR/slurm-statecheck"
}

setup() {
    STATE=$CLUSTER/state
    cluster_configure
}

assert_refused() {
    run slurm-statecheck repair --in-place "${@:2}"
    assert_status 3
    assert_output_has "$1"
    assert_output_has "nothing was changed"
}

@test "it refuses while slurmctld holds its pid file, or answers as a standby would" {
    controller_start
    assert_refused "slurmctld is running on this host" --controllers-stopped
    run slurm-statecheck undo
    assert_status 3
    run slurm-statecheck repair
    assert_status 0

    # As seen from another host: no pid file, and only the second controller is up.
    sed "s/^SlurmctldPidFile=.*/&.none/; s/^SlurmctldHost=.*/SlurmctldHost=standby(127.0.0.1)/" \
        "$SLURM_CONF" >"$CLUSTER/other.conf"
    assert_refused "SlurmctldHost standby answers" --conf "$CLUSTER/other.conf" --controllers-stopped
    controller_stop
    settle
    run slurm-statecheck repair --in-place --conf "$CLUSTER/other.conf"
    assert_status 0
}

@test "a host that cannot be reached needs --controllers-stopped" {
    ip route add unreachable 127.0.0.9 table local
    echo 'SlurmctldHost=standby(127.0.0.9)' >>"$SLURM_CONF"
    assert_refused "SlurmctldHost standby cannot be reached"
    run slurm-statecheck repair --in-place --controllers-stopped
    assert_status 0
}

@test "a user repairs a read-only copy, and a lone file, with no slurm.conf" {
    local copy=$CLUSTER/work/copy
    corpus_case 18.08 completing-no-resources "$copy"
    chmod -R a+rX,a-w "$copy"
    as_user alice env -u SLURM_CONF slurm-statecheck repair --output whole "$copy/state"
    as_user alice env -u SLURM_CONF slurm-statecheck repair --output lone "$copy/state/job_state"
    as_user alice env -u SLURM_CONF -u TMPDIR slurm-statecheck repair "$copy/state"
    as_user alice slurm-statecheck whole
    cmp "$CLUSTER"/work/{whole,lone}/job_state
    as_user alice test -w whole -a -w whole/hash.1 -a -w whole/job_state
}

@test "on a disk with any amount of room, the state is left as it was or is repaired" {
    local disk=$CLUSTER/work/disk pages refusals=0
    use_state 22.05 job-state-hole
    forget_spares
    settle
    repair_to_out
    mkdir "$disk"
    mount -t tmpfs -o size=2m,mode=755 tmpfs "$disk"
    cp -a "$STATE" "$disk/state"
    head -c 4M /dev/zero >"$disk/filler" 2>/dev/null || true
    for ((pages = 0; pages < 200; pages++)); do
        run slurm-statecheck repair --in-place "$disk/state"
        ((status != 0)) || break
        assert_output_has "No space left on device"
        assert_same_tree "$STATE" "$disk/state"
        refusals=$((refusals + 1))
        truncate -s -4096 "$disk/filler"
    done
    ((refusals > 10))
    assert_same_tree "$OUT" "$disk/state"
}
