#!/usr/bin/env bats
# The controller and slurmdbd are upgraded to the Slurm in NEWER_SLURM_PREFIX, are used, and the
# controller goes back. Run it with `make check-going-back`.

load ../harness/cluster
load ../data/profiles/database
load jobs

newer() {
    PATH=$NEWER_SLURM_PREFIX/bin:$NEWER_SLURM_PREFIX/sbin:$PATH "$@"
}

is_accounted() {
    [[ $(newer sacct --allocations --duplicates --noheader --parsable2 --jobs="$1" --format=state) == "$2"* ]]
}

@test "running jobs run on, nothing runs twice, no id is reused, and the new pending jobs run" {
    skip_unless "NEWER_SLURM_PREFIX names no Slurm" test -x "${NEWER_SLURM_PREFIX:-}/sbin/slurmctld"
    local old_running finished cancelled new_running dependent array last job
    cluster_prepare
    CLUSTER_NODES=2 cluster_configure SlurmUser=slurm "SlurmctldPidFile=$CLUSTER/log/slurmctld.pid" \
        AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 \
        AccountingStorageEnforce=associations PriorityType=priority/multifactor
    chown slurm "$CLUSTER/state"
    database_start
    manage add cluster test
    manage add account physics
    manage add user alice account=physics
    controller_start
    nodes_start
    old_running=$(counted old-running --nodes=2)
    finished=$(counted finished --hold) cancelled=$(counted cancelled --hold)
    wait_until_it_runs "$old_running"

    controller_stop
    daemon_stop slurmdbd
    SLURMDBD_PREFIX=$NEWER_SLURM_PREFIX slurmdbd_start
    newer controller_start
    newer scontrol release "$finished"
    newer finish finished "$finished"
    newer scancel "$cancelled"
    new_running=$(newer counted new-running --nodes=2)
    dependent=$(newer counted dependent --cpus-per-task=2 "--dependency=afterok:$new_running")
    array=$(newer counted array --array=1-3 --hold)
    last=$(newer counted last --hold)
    newer scancel "$last"
    newer wait_until_it_runs "$new_running"
    newer scontrol create reservation ReservationName=later Users=alice Nodes=cn1 \
        StartTime=now+400days Duration=60 Flags=IGNORE_JOBS
    newer scontrol update NodeName=cn2 State=DRAIN "Reason=bad fan"
    wait_until 60 is_accounted "$last" CANCELLED
    wait_until 60 newer sh -c 'sdiag | grep "DBD Agent queue size: 0"'
    controller_stop

    run slurm-statecheck convert --json --in-place --target "$(slurm_version)" --ignore state-filesystem-volatile
    assert_status 0
    assert_json '[.verdict, .jobs[], .notes[].code] - ["values-dropped"] | join(" ")' "ok slurmdbd"
    controller_start
    assert_equal "$(sinfo --noheader --list-reasons --format=%E)" "bad fan"
    scontrol show reservation later
    wait_until 60 nodes_have_registered
    scontrol update NodeName=cn2 State=RESUME
    job_is "$cancelled" CANCELLED
    job_is "$finished" COMPLETED
    (($(counted next --hold) > last))
    touch "$CLUSTER/work/array.end"
    scontrol release "$array"
    finish old-running "$old_running"
    finish new-running "$new_running"
    finish dependent "$dependent"
    wait_for_job "$array" COMPLETED
    for job in old-running:1 new-running:1 finished:1 dependent:1 array:3 cancelled:0; do
        assert_runs "${job%:*}" "${job#*:}"
    done
    for job in "$old_running" "$new_running" "$finished" "$dependent"; do
        wait_until 60 is_accounted "$job" COMPLETED
    done
}
