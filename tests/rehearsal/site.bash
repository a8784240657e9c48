# A site as they really are, for rehearsals: SlurmUser=slurm, GRES, a topology, Lua and an Include,
# with running, pending and array jobs and a reservation. Only for use under `isolated`.
#
#   site_start [LINE...]    LINEs are as for cluster_configure. SITE_ACCOUNTING=yes adds slurmdbd.

# shellcheck source=../harness/cluster.bash
source "${BASH_SOURCE[0]%/*}/../harness/cluster.bash"
# shellcheck source=../data/profiles/database.bash
source "${BASH_SOURCE[0]%/*}/../data/profiles/database.bash"

site_write_files() {
    printf 'Name=gpu Type=a100 File=/dev/%s\n' null zero >"$CLUSTER/gres.conf"
    cat >"$CLUSTER/topology.conf" <<'END'
SwitchName=left Nodes=cn[1-2]
SwitchName=right Nodes=cn[3-4]
SwitchName=top Switches=left,right
END
    cat >"$CLUSTER/job_submit.lua" <<'END'
function slurm_job_submit(job, partitions, uid)
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid)
    return slurm.SUCCESS
end
END
    echo "PartitionName=debug Nodes=cn[1-2] MaxTime=120 State=UP${SITE_ACCOUNTING:+ QOS=short}" \
        >"$CLUSTER/partitions.conf"
}

site_start_accounting() {
    database_start
    manage add cluster test
    manage add qos short
    manage add account physics
    manage add user alice,bob account=physics
}

# site_submit USER SBATCH-OPTION...: prints the id.
site_submit() {
    as_user "$1" sbatch --parsable --output=/dev/null "${@:2}" --wrap 'sleep 86400'
}

# Job 1 runs on cn1 and may be requeued, 2 on cn2 and may not, 3 on cn3 and cn4; 4 and 5 wait.
site_fill() {
    site_submit alice --nodelist=cn1 --gres=gpu:1 --licenses=matlab:1
    site_submit bob --nodelist=cn2 --partition=debug --no-requeue
    site_submit alice --nodelist='cn[3-4]' --nodes=2 --no-kill
    site_submit bob --hold --partition=debug --constraint=fast
    site_submit alice --array=1-20 --dependency=afterok:1
    scontrol create reservation ReservationName=upkeep StartTime=now+400days Duration=60 \
        Nodes=cn4 Users=alice Flags=maint,ignore_jobs
    for job in 1 2 3; do wait_for_job "$job" RUNNING; done
} >/dev/null

site_prepare() {
    local accounting=()
    cluster_prepare
    # The build tree may be closed to SlurmUser.
    cluster_install "$BUILD_DIR/slurm-statecheck"
    chown slurm: "$CLUSTER/state"
    site_write_files
    [[ -z ${SITE_ACCOUNTING:-} ]] || accounting=(
        AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1
        "AccountingStorageEnforce=associations,limits,qos" AccountingStorageTRES=gres/gpu
        PriorityType=priority/multifactor
    )
    CLUSTER_NODE_OPTIONS="Gres=gpu:a100:2 Feature=fast" cluster_configure SlurmUser=slurm \
        GresTypes=gpu TopologyPlugin=topology/tree JobSubmitPlugins=lua Licenses=matlab:4 \
        "Include partitions.conf" "${accounting[@]}" "$@"
    [[ -z ${SITE_ACCOUNTING:-} ]] || site_start_accounting
}

site_start() {
    site_prepare "$@"
    controller_start
    nodes_start
    site_fill
}

# Remembers the configuration and the state, for site_restore.
site_keep() {
    mkdir "$CLUSTER/kept"
    cp -a "$CLUSTER"/{*.conf,*.lua,state} "$CLUSTER/kept"
}

site_restore() {
    rm -rf "$CLUSTER"/{*.conf,*.lua,*.yaml,state}
    cp -a "$CLUSTER"/kept/* "$CLUSTER"
}

# Leaves the state of a site whose controller was stopped while its jobs ran. The nodes stay silent.
site_stop() {
    controller_stop
    local node
    for node in cn{1..4}; do
        disown "$(daemon_pid "$node")" 2>/dev/null || true # or the shell reports the kill
        daemon_stop "$node" KILL
    done
}
