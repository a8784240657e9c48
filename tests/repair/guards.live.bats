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

    # As seen from another host: no pid file and no process, and only the second controller is up.
    sed "s/^SlurmctldPidFile=.*/&.none/; s/^SlurmctldHost=.*/SlurmctldHost=standby(127.0.0.1)/" \
        "$SLURM_CONF" >"$CLUSTER/other.conf"
    run unshare --pid --fork --mount-proc slurm-statecheck repair --in-place --conf "$CLUSTER/other.conf" --controllers-stopped
    assert_status 3
    assert_output_has "SlurmctldHost standby answers"
    controller_stop
    settle
    run slurm-statecheck repair --in-place --conf "$CLUSTER/other.conf" --ignore host-not-controller
    assert_status 0
}

@test "with no slurm.conf it still finds the controller, or else wants the admin's word" {
    controller_start
    local job
    job=$(submit --hold --wrap true)
    run env -u SLURM_CONF slurm-statecheck repair --in-place --controllers-stopped "$STATE"
    assert_status 3
    assert_output_has "slurmctld is running on this host, as process $(daemon_pid slurmctld)"

    # As in a container beside the controller's.
    controller_stop
    controller_start
    run unshare --pid --fork --mount-proc env -u SLURM_CONF slurm-statecheck repair --in-place --drop-job "$job" "$STATE"
    assert_status 3
    assert_output_has "add --controllers-stopped"
    [[ -s $STATE/hash.$((job % 10))/job.$job/script ]]
    controller_stop
    settle
    env -u SLURM_CONF slurm-statecheck repair --in-place --controllers-stopped --drop-job "$job" "$STATE"
}

@test "it notices a controller that starts while the files are replaced" {
    controller_start
    local job
    job=$(submit --hold --wrap true)
    controller_stop
    settle
    pause_once_job_state_is_replaced --drop-job "$job"
    controller_start
    resume_the_repair
    controller_stop
    assert_status 3
    assert_output_has "slurmctld seems to have started"
    settle
    slurm-statecheck repair --in-place
    slurm-statecheck --gate
}

# A damaged state of SlurmUser's, in a directory that only root may write to.
use_state_of_slurm_user() {
    rm -rf "${CLUSTER:?}/var"
    corpus_case 22.05 job-state-hole "$CLUSTER/var"
    STATE=$CLUSTER/var/state
    remove_old_copies
    settle
    chown -R slurm: "$STATE"
}

@test "SlurmUser's gate sees root's repair, and SlurmUser can finish it once it is killed" {
    use_state_of_slurm_user
    umask 077
    pause_once_job_state_is_replaced
    run as_user slurm slurm-statecheck --gate "$STATE"
    local running=$status:$output
    resume_the_repair KILL
    [[ $running == 2:*repair-running* ]]
    run as_user slurm slurm-statecheck --gate "$STATE"
    assert_status 2
    assert_output_has repair-unfinished
    as_user slurm slurm-statecheck repair --in-place "$STATE"
    as_user slurm slurm-statecheck --gate=strict "$STATE"
}

@test "a stale lock of root's does not stop SlurmUser, who is told where the backup can go" {
    use_state_of_slurm_user
    install -m 600 /dev/null "$STATE/.statecheck.lock"
    run as_user slurm slurm-statecheck repair --in-place "$STATE"
    assert_status 3
    assert_output_has "user slurm cannot create $STATE.repairs"
    assert_output_has "Add --backup-dir DIR"
    as_user slurm slurm-statecheck repair --in-place --backup-dir backups "$STATE"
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
    remove_old_copies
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
