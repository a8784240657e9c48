# A cluster whose controller was stopped while jobs with steps ran, and the faults to put in its state.
# shellcheck disable=SC2154 # bats' `run` sets $output

# shellcheck source=../rehearsal/helpers.bash
source "${BASH_SOURCE[0]%/*}/../rehearsal/helpers.bash"
# shellcheck source=../statecheck/helpers.bash
source "${BASH_SOURCE[0]%/*}/../statecheck/helpers.bash"

STATE=$CLUSTER/state

# Old releases begin at 2.
job_id() {
    squeue --noheader --name="$1" --format=%A
}

# Jobs 1 to 3 run a step each, 4 waits, 5 is an array, and 6 and 7 are one heterogeneous job.
queue_start() {
    local job
    cluster_prepare
    cluster_install "$BUILD_DIR/slurm-statecheck"
    chown slurm: "$STATE"
    cluster_configure SlurmUser=slurm
    touch "$CLUSTER/job_submit.lua"
    controller_start
    nodes_start
    for job in 1 2 3; do
        as_user alice sbatch --output=/dev/null --nodelist="cn$job" --job-name="secret-name-$job" \
            --comment=secret-comment --export=ALL,TOKEN=secret-variable --wrap 'srun sleep 86400 # secret-script'
    done
    site_submit bob --hold --job-name=waiter
    site_submit bob --hold --job-name=tasks --array=1-9
    site_submit bob --hold --job-name=leader : --job-name=component
    scontrol create reservation ReservationName=upkeep StartTime=now+400days Duration=60 \
        Nodes=cn4 Users=alice Flags=maint,ignore_jobs
    as_user slurm strigger --set --jobid="$(job_id secret-name-3)" --fini --program=/bin/true
    for job in 1 2 3; do wait_until 90 has_steps "$(job_id "secret-name-$job")"; done
} >/dev/null

queue_keep() {
    queue_start
    site_stop
    rm "$STATE"/*.old
    site_keep
}

queue_restore() {
    site_restore
    rm -rf "$STATE.repairs" "$CLUSTER"/log/{core*,slurmctld.log}
}

# edit_job ID PATH CHANGE: see tests/differential/mutate.c.
edit_job() {
    "$BUILD_DIR/tests/differential/mutate" "$STATE/job_state" "$STATE/job_state" "$@"
    chown --reference="$STATE" "$STATE/job_state"
}

# spoil_job ID: a fault at which slurmctld crashes when one of the job's steps ends.
spoil_job() {
    if slurm_at_least 20.02; then
        edit_job "$1" details clear
    else
        edit_job "$1" resources clear
    fi
}

controller_spawn_for_core() {
    skip_unless "cores must go to the working directory" grep -q '^core' /proc/sys/kernel/core_pattern
    rm -f "$CLUSTER/log/slurmctld.out"
    spawn slurmctld prlimit --core=unlimited setpriv --reuid=slurm --regid=slurm --init-groups slurmctld -D
}

# Leaves a core in the log's directory, and the state as it was before the start.
crash_controller() {
    cp -a "$STATE" "$CLUSTER/before"
    controller_spawn_for_core
    wait_until 60 controller_has_settled
    daemon_has_ended slurmctld || timeout 5 scontrol update "NodeName=cn[1-4]" State=DOWN Reason=gone &>/dev/null || true
    wait_until 60 daemon_has_ended slurmctld
    rm -rf "$STATE" && mv "$CLUSTER/before" "$STATE"
}

# As for a fault that no rule knows.
no_rules() {
    echo "--ignore=$(slurm-statecheck explain | awk 'NR > 1 && NF == 2 && !/^(rehearsal-|check-failed)/ { print $1 }' | paste --serial --delimiters=,)"
}

# failing_slurmctld SCRIPT: prints the path of a slurmctld that first runs SCRIPT, in which `has TEXT`
# tests job_state. No real fault is known that needs two jobs, or that makes a job hang the start.
failing_slurmctld() {
    install -m 755 /dev/stdin "$CLUSTER/bin/failing" <<END
#!/bin/sh
has() { grep -qsa "\$1" $STATE/job_state; }
[ "\$1" = -V ] || { $1; }
exec $SLURM_PREFIX/sbin/slurmctld "\$@"
END
    echo "$CLUSTER/bin/failing"
}
