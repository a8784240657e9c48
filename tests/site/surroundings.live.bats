#!/usr/bin/env bats
# The live StateSaveLocation of a controller that runs as the user slurm, checked by root.

load restart

setup_file() {
    cluster_prepare
    cluster_install "$BUILD_DIR/slurm-statecheck"
    # A small file system of its own, to fill and to remount.
    mount -t tmpfs -o size=2m,nr_inodes=200,mode=755 tmpfs "$CLUSTER/state"
    chown slurm: "$CLUSTER/state"
    CLUSTER_NODES=1 cluster_configure SlurmUser=slurm "SlurmctldPidFile=$CLUSTER/log/slurmctld.pid"
    controller_start
    FIRST=$(submit --hold --wrap=true)
    SECOND=$(submit --hold --wrap=true)
    export FIRST SECOND
    keep_cluster
}

setup() {
    STATE=$CLUSTER/state
    mount -o remount,rw "$STATE"
    restore_cluster
}

# findings CODE MEMBER: that member of each finding with the code.
findings() {
    statecheck | jq -r --arg code "$1" ".findings[] | select(.code == \$code) | .$2"
}

# set_save_time SECONDS-FROM-NOW: the time is 8 bytes, after a 21-byte string and the version.
set_save_time() {
    printf '%b' "$(printf '%016x' $(($(date +%s) + $1)) | sed 's/../\\x&/g')" |
        dd of="$STATE/job_state" bs=1 seek=23 conv=notrunc status=none
}

# Returns once a controller that has a new job has saved it.
assert_saves() {
    local name=marker$RANDOM
    submit --hold --job-name="$name" --wrap=true
    wait_until 60 grep -q "$name" "$STATE/job_state"
}

@test "sound surroundings raise only the warning of tmpfs, whoever asks" {
    controller_start
    run slurm-statecheck --json
    assert_status 1
    assert_json '[.findings[].code]' '["state-filesystem-volatile"]'
    run as_user slurm "$CLUSTER/bin/slurm-statecheck" --ignore state-filesystem-volatile
    assert_status 0
}

@test "a copy's surroundings are not judged" {
    cp -R "$STATE" "$CLUSTER/work/copy"
    chmod 777 "$CLUSTER/work/copy"
    run slurm-statecheck --json --conf "$SLURM_CONF" "$CLUSTER/work/copy"
    assert_json '.findings' '[]'
}

@test "a directory that SlurmUser cannot write stops the start" {
    chown root: "$STATE"
    assert_prediction state-directory-inaccessible
    chown -R slurm: "$STATE"
    assert_prediction ""
}

@test "a missing directory is a first start only if SlurmUser can make it" {
    edit_conf "s,^StateSaveLocation=.*,StateSaveLocation=$CLUSTER/etc/new,"
    assert_prediction state-directory-inaccessible
    edit_conf "s,^StateSaveLocation=.*,StateSaveLocation=$STATE/new,"
    assert_equal "$(codes)" ""
    controller_start
}

@test "a job_state that root restored loses every job" {
    chown root: "$STATE"/job_state*
    assert_equal "$(findings job-state-inaccessible effect)" loses-jobs
    assert_equal "$(observed)" "starts $FIRST $SECOND"
}

@test "other files that root restored are named" {
    chown root: "$STATE/node_state" "$STATE/hash.$FIRST/job.$FIRST" "$STATE/hash.$SECOND"
    chmod 755 "$STATE/hash.$SECOND"
    assert_equal "$(findings state-file-inaccessible file)" node_state
    assert_equal "$(findings job-files-inaccessible file)" "hash.$FIRST/job.$FIRST/script"
    assert_equal "$(findings state-file-unwritable file)" "hash.$SECOND"
}

@test "a closed hash directory fails its pending jobs" {
    chown root: "$STATE/hash.$FIRST"
    assert_equal "$(findings job-files-inaccessible effect)" kills-jobs
    assert_equal "$(observed)" "starts $FIRST"
}

@test "a directory that others can write is a warning" {
    chmod 777 "$STATE"
    assert_prediction state-directory-exposed
}

@test "an unknown SlurmUser stops the start" {
    edit_conf 's/^SlurmUser=.*/SlurmUser=no-such-user/'
    assert_prediction slurm-user-unknown
}

@test "a read-only file system stops the start, and a running controller saves again after it" {
    mount -o remount,ro "$STATE"
    assert_prediction state-filesystem-read-only
    mount -o remount,rw "$STATE"
    controller_start
    wait_until 30 mount -o remount,ro "$STATE"
    scontrol update JobId="$FIRST" Comment=unsaved
    wait_until 60 grep -q 'Read-only file system' "$CLUSTER/log/slurmctld.out"
    mount -o remount,rw "$STATE"
    assert_saves
}

@test "a full file system is a warning, and saves go on once there is room" {
    run cp /dev/zero "$STATE/filler"
    assert_prediction state-filesystem-full
    rm "$STATE/filler"
    assert_saves
    assert_equal "$(codes)" ""
    run touch "$STATE"/filler{1..200}
    [[ $(findings state-filesystem-full message) == *"inodes left"* ]]
}

@test "a save from the future is clock skew" {
    touch -d '+10 minutes' "$STATE/job_state"
    [[ $(findings clock-skew message) == "The time of the file job_state is"* ]]
    set_save_time 3600
    [[ $(findings clock-skew message) == *"whose clock"* ]]
}

@test "an old state is a warning only beside a controller that has had time to save" {
    set_save_time -3600
    assert_equal "$(codes)" ""
    controller_start
    assert_saves
    kill -STOP "$(daemon_pid slurmctld)"
    set_save_time -3600
    assert_equal "$(codes)" ""
    touch -d '-1 hour' "$CLUSTER/log/slurmctld.pid"
    assert_equal "$(codes)" controller-not-saving
    daemon_stop slurmctld KILL
    assert_equal "$(codes)" ""
}

# As the unit of 23.11 and later starts it: with --systemd, and so with no pid file.
controller_start_as_unit() {
    if slurm_at_least 23.11; then
        rm -f "$CLUSTER/log/slurmctld.out"
        spawn slurmctld env NOTIFY_SOCKET="$CLUSTER/no-systemd" \
            setpriv --reuid=slurm --regid=slurm --init-groups slurmctld --systemd
        wait_until 60 sinfo
    else
        controller_start -- --systemd
    fi
    rm -f "$CLUSTER/log/slurmctld.pid"
}

@test "a running version that is not the installed one is a note, even with no pid file" {
    local version newer
    version=$(slurm_version)
    newer=${version%.*}.99
    controller_start_as_unit
    mkdir -p "$CLUSTER/upgraded"
    install /dev/stdin "$CLUSTER/upgraded/slurmctld" <<<$'#!/bin/sh\necho slurm '"$newer"
    PATH=$CLUSTER/upgraded:$PATH run statecheck
    assert_status 0
    assert_json '.findings[] | select(.code == "running-version-differs") | .message' \
        "The running slurmctld is $version, but $CLUSTER/upgraded/slurmctld is $newer."
}

@test "without munged the controller starts only before 23.11, and answers once munged is back" {
    run statecheck
    [[ $output != *"no libmunge"* ]] || skip_unless "built without libmunge" false
    daemon_stop munged
    local effect actual=degraded
    effect=$(findings munge-unavailable effect)
    rm -f "$CLUSTER/log/slurmctld.out"
    controller_spawn
    wait_until 60 controller_has_settled
    munge_start
    if daemon_has_ended slurmctld; then
        actual=refuses-to-start
        controller_start
    fi
    assert_equal "$effect" "$actual"
    wait_until 60 sinfo
    assert_equal "$(codes)" ""

    echo "AuthInfo=cred_expire=120,socket=$CLUSTER/elsewhere" >>"$SLURM_CONF"
    [[ $(findings munge-unavailable message) == *"$CLUSTER/elsewhere"* ]]
}
