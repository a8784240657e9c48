# One of two federated clusters, with sibling, revoked and remotely dependent jobs.
# shellcheck disable=SC2154 # make-state sets $job

# shellcheck source=database.bash
source "${BASH_SOURCE[0]%/*}/database.bash"

peer() {
    SLURM_CONF=$CLUSTER/peer/slurm.conf "$@"
}

siblings_are_connected() {
    scontrol show federation | grep -q 'PersistConnSend/Recv:Yes/Yes' &&
        peer scontrol show federation | grep -q 'PersistConnSend/Recv:Yes/Yes'
}

CLUSTER_NODES=2 cluster_configure AccountingStorageType=accounting_storage/slurmdbd \
    AccountingStorageHost=127.0.0.1
mkdir -p "$CLUSTER"/peer/{log,spool/cn1,state}
cp "$CLUSTER"/*.conf "$CLUSTER/peer"
peer sed -i -e "s|$CLUSTER/|&peer/|; s/^ClusterName=.*/ClusterName=peer\nSlurmctldPort=6827/" \
    -e 's/Port=170/Port=171/; /^NodeName=cn2/d' "$CLUSTER/peer/slurm.conf"

database_start
manage add cluster test Features=east
manage add cluster peer Features=west,big
controller_start
nodes_start
peer spawn peer slurmctld -D
wait_until 60 peer sinfo
peer spawn peer-cn1 slurmd -D -N cn1
manage add federation grid Clusters=test,peer
wait_until 120 siblings_are_connected

start alice here --cluster-constraint=east
local_job=$job
queue bob there --cluster-constraint=west
wait_for_job "$job" '.*REVOKED.*'
queue alice anywhere --begin=now+2days
peer queue bob from-peer --begin=now+2days
peer queue bob from-peer-running --cluster-constraint=east
wait_until 60 sh -c "squeue --local --states=RUNNING | grep $job"
# 23.02.8 rejects the dependency on a sibling's job.
if slurm_at_least 20.02 && [[ $(slurm_version) != 23.02.* ]]; then
    peer queue alice waits-for-us --cluster-constraint=west --dependency="afterok:$local_job"
    queue alice waits-for-peer --dependency="afterany:$job,singleton"
fi
sleep 5 # the controllers pass jobs and dependencies on in the background
