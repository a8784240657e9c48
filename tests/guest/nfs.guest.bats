# The store, the jobs' directory and the controller's state on real NFS, with root squashed.
load guest

export CRASHLOG_DIR=/mnt/nfs/slurm/store CRASHLOG_OPTIONS="owner=slurm wait=5"

server_start() {
    rpc.nfsd --no-nfs-version 3 --grace-time 10 --lease-time 10 4
}

server_stop() {
    rpc.nfsd 0
}

# nfs_mount DIRECTORY: each mount has caches of its own, as another host would.
nfs_mount() {
    mkdir -p "$1"
    mount -t nfs4 -o hard,timeo=50,nosharecache 127.0.0.1:/ "$1"
}

setup_file() {
    install_servers
    ulimit -S -c 0
    cluster_prepare
    echo slurm-crashlog:x:64200: >>"$CLUSTER/etc/group"
    mkdir -p /srv/export /var/lib/nfs/v4recovery
    touch /var/lib/nfs/etab /etc/exports
    mount -t tmpfs -o mode=755 export /srv/export
    install -d -o slurm /srv/export/slurm{,/state}
    install -d -o alice /srv/export/alice
    modprobe --all nfsd nfsv4
    mount -t nfsd nfsd /proc/fs/nfsd
    exportfs -o rw,sync,root_squash,no_subtree_check,fsid=0 127.0.0.1:/srv/export
    spawn mountd rpc.mountd --foreground --no-nfs-version 3
    server_start
    nfs_mount /mnt/nfs
    nfs_mount /mnt/other-host

    crashlog_install
    cluster_install "$BUILD_DIR"/{tests/capture/victim,crashlog-read,slurm-statecheck}
    crashlog_configure
    CLUSTER_NODES=1 cluster_configure
    controller_start
    nodes_start
    slurm-crashlog init-store
}

setup() {
    crashlog_configure
    WORK=/mnt/nfs/alice/$BATS_TEST_NUMBER
    as_user alice mkdir "$WORK"
}

teardown() {
    server_start
}

@test "root is squashed, and the record of a program on NFS still arrives whole" {
    run touch "$CRASHLOG_DIR/v1/by-root"
    assert_output_has "Permission denied"
    as_user alice cp "$CLUSTER/bin/victim" "$WORK"
    as_user alice chmod 700 "$WORK" "$WORK/victim"
    job sh -c 'ulimit -c unlimited; srun ./victim segfault'
    assert_records 'map([.frames[0].function, .core.status])' '[["write_to_null","present"]]'
    assert_equal "$(find /srv/export -name "$JOB.*.json" -printf '%u %g %m')" "slurm slurm-crashlog 640"
    assert_equal "$(as_user alice slurm-crashlog -n -o user "$JOB" | xargs)" alice
    assert_equal "$(as_user bob slurm-crashlog -n -o user "$JOB")" ""
}

# crash_without_server PROGRAM: stops the server under it, and lets it crash. Its output is local,
# as Slurm itself would wait for the server to close a file there.
crash_without_server() {
    local gate=$CLUSTER/work/gate$BATS_TEST_NUMBER
    mkfifo -m 666 "$gate"
    JOB=$(as_user alice sbatch --parsable --chdir="$WORK" --output="$CLUSTER/work/out" \
        --wrap="exec $1 await <$gate")
    exec 8>"$gate"
    wait_until 60 pgrep --exact --runstates S victim
    server_stop
    exec 8>&-
}

assert_delivered_once_the_server_is_back() {
    assert_equal "$(find /srv/export -name "$JOB.*.json")" ""
    server_start
    wait_for_job "$JOB" FAILED
    wait_until 120 watchers_have_ended
    slurm-crashlog flush
    assert_records 'map([.signal, .frames[0].function])' '[["SIGSEGV","write_to_null"]]'
    assert_nodes_are_up
}

@test "the server stops under a crashing job: it ends in time, and its record arrives later" {
    crash_without_server victim
    # Slurm drains a node whose step outlasts UnkillableStepTimeout, 60 s.
    wait_until 50 job_is "$JOB" FAILED
    assert_delivered_once_the_server_is_back
}

# With or without the plugin, the kernel does not let it end until the server closes its file.
@test "a program that is itself on the server is recorded too" {
    as_user alice cp "$CLUSTER/bin/victim" "$WORK"
    crash_without_server ./victim
    wait_until 60 pgrep --exact --runstates D victim
    assert_delivered_once_the_server_is_back
}

@test "checks from another host raise no alarm while a controller replaces its files" {
    controller_stop
    # The mounts are one client, whose delegations the server would not recall as another host's.
    echo 0 >/proc/sys/fs/leases-enable
    chown -R slurm "$CLUSTER/log"
    CLUSTER_NODES=1 cluster_configure SlurmUser=slurm StateSaveLocation=/mnt/nfs/slurm/state MinJobAge=2 \
        SlurmctldPidFile="$CLUSTER/log/slurmctld.pid"
    controller_start
    spawn churn sh -c 'cd /; while :; do scancel "$(sbatch --parsable --hold --wrap true)"; done'
    wait_until 60 test -s /srv/export/slurm/state/job_state
    local count=0 saved newest=0
    local -A saves=()
    while ((count++ < 20 || ${#saves[@]} < 8)); do
        for mount in nfs other-host; do
            run as_user slurm slurm-statecheck --json "/mnt/$mount/slurm/state"
            assert_status 0
            saved=$(jq .saved <<<"$output")
            ((saved >= newest)) || fail "/mnt/$mount shows an earlier job_state"
            newest=$saved
        done
        saves[$saved]=seen
        ((count < 100)) || fail "the controller saved only ${#saves[@]} times"
    done
    daemon_stop churn
    echo "# $((count - 1)) checks through each mount, over ${#saves[@]} saves" >&3
}
