#!/usr/bin/env bats
# A real controller, run as the user slurm, whose state directory goes away.

load ../harness/cluster
load helpers

configure() {
    CLUSTER_NODES=1 cluster_configure SlurmUser=slurm "SlurmctldPidFile=$CLUSTER/log/slurmctld.pid" \
        CommunicationParameters=NoCtldInAddrAny "SlurmctldHost=ctl(127.0.0.1)" \
        "SlurmctldHost=spare(127.0.0.2)" "$@"
}

setup_file() {
    cluster_prepare
    echo "127.0.0.2 spare" >>/etc/hosts
    chown slurm: "$CLUSTER/state"
    mount -t tmpfs -o mode=755 tmpfs /var/lib
    cluster_install "$BUILD_DIR/slurm-statecheck"
    configure
}

setup() {
    STATE=$CLUSTER/state
    SNAPSHOTS=/var/lib/slurm-statecheck/test
    QUIET=(--ignore state-filesystem-volatile)
}

# An empty directory in the state's place, as when a file system is not mounted.
hide_state() {
    mount -t tmpfs -o "mode=755,uid=$(id -u slurm)" tmpfs "$STATE"
}

gate() {
    run as_user slurm slurm-statecheck --gate "${QUIET[@]}"
}

assert_vanished() {
    assert_status 2
    assert_output_has state-vanished
}

save_a_job() {
    local name=marker$RANDOM
    submit --hold --job-name="$name" --wrap=true
    wait_until 60 grep -q "$name" "$STATE/job_state"
}

@test "a true first start is ok, before the start and before the first save" {
    run slurm-statecheck "${QUIET[@]}"
    assert_status 0
    assert_output_has "would find no jobs"
    controller_start
    slurm-statecheck "${QUIET[@]}"
    nodes_start
    submit --job-name=victim --no-requeue --wrap 'sleep 600'
    save_a_job
    save_a_job
}

@test "a running controller shows that its empty directory has lost the state" {
    hide_state
    kill -STOP "$(daemon_pid slurmctld)"
    run slurm-statecheck
    umount "$STATE"
    kill -CONT "$(daemon_pid slurmctld)"
    assert_vanished
    assert_output_has "slurmctld is running on this host"
}

@test "a standby is stopped if it does not share the primary's directory, and only then" {
    local spare="hostname spare && mount -t tmpfs tmpfs $CLUSTER/log"
    run unshare --uts --mount sh -c "$spare && slurm-statecheck --gate"
    assert_status 0
    run unshare --uts --mount sh -c "$spare && mount -t tmpfs tmpfs $STATE && slurm-statecheck --gate"
    assert_vanished
    assert_output_has "do not share this directory"
}

@test "a --conf that moves StateSaveLocation is critical until the state is copied there" {
    local moved=$CLUSTER/work/moved
    sed "s|^StateSaveLocation=.*|StateSaveLocation=$moved|" "$SLURM_CONF" >"$CLUSTER/new.conf"
    controller_stop
    run slurm-statecheck --conf "$CLUSTER/new.conf"
    assert_vanished
    install -d -o slurm "$moved"
    run slurm-statecheck --conf "$CLUSTER/new.conf"
    assert_vanished
    cp -a "$STATE/." "$moved"
    slurm-statecheck "${QUIET[@]}" --conf "$CLUSTER/new.conf"
}

@test "once the health check has run, every mode calls the empty directory critical" {
    local mode
    slurm-statecheck watch "${QUIET[@]}" --snapshots 1
    hide_state
    for mode in check --monitoring --gate --gate=strict watch; do
        run slurm-statecheck "$mode"
        assert_vanished
    done
    gate
    assert_vanished
}

@test "the token lets a fresh start through once, and the last good snapshot outlives it" {
    local last accept
    last=$(echo "$SNAPSHOTS"/snapshot-*)
    gate
    accept=${lines[-1]##* }
    export "${accept?}"
    gate
    assert_status 0
    controller_start
    assert_equal "$(squeue --noheader --states=all)" ""
    for _ in 1 2 3; do
        sleep 1 # snapshots are named by the second
        save_a_job
        slurm-statecheck watch "${QUIET[@]}" --snapshots 1
    done
    assert_equal "$(find "$SNAPSHOTS" -name 'snapshot-*' | wc -l)" 2
    slurm-statecheck dump "$last" | grep -q victim
    controller_stop
    hide_state
    gate
    assert_vanished
}

@test "a start that no gate stopped stays critical, because the job ids went back" {
    controller_start
    save_a_job
    controller_stop
    run slurm-statecheck
    assert_status 2
    assert_output_has job-ids-went-back
}

@test "a StateSaveLocation that is a dangling link, a loop or a file stops the start" {
    local place
    ln -s "$CLUSTER/work/absent" "$CLUSTER/work/dangling"
    ln -s loop "$CLUSTER/work/loop"
    touch "$CLUSTER/work/file"
    for place in dangling loop file; do
        configure ClusterName=other "StateSaveLocation=$CLUSTER/work/$place"
        run slurm-statecheck --json
        assert_json '.findings[0] | "\(.code) \(.effect)"' "state-directory-inaccessible refuses-to-start"
        controller_spawn
        wait_until 60 daemon_has_ended slurmctld
    done
}

@test "state under /tmp is a warning, also through a link" {
    local place
    ln -s /tmp "$CLUSTER/work/link"
    for place in /tmp "$CLUSTER/work/link"; do
        configure ClusterName=other "StateSaveLocation=$place"
        run slurm-statecheck --json
        assert_json '.findings | any(.code | test("state-directory-temporary|state-filesystem-volatile"))' true
    done
}
