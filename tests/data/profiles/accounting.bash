# slurmdbd with associations, QOS, wckeys, remote licences and usage; preemption by QOS; a standby
# controller, hence a heartbeat. slurmdbd is down at the end, so dbd.messages has records.
# shellcheck disable=SC2154 # make-state sets $job

# shellcheck source=database.bash
source "${BASH_SOURCE[0]%/*}/database.bash"

CLUSTER_NODE_OPTIONS=Gres=gpu:a100:2 cluster_configure \
    AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 \
    AccountingStorageEnforce=associations,limits,qos,safe,wckeys TrackWCKey=yes \
    AccountingStorageTRES=gres/gpu,gres/gpu:a100,license/matlab Licenses=matlab:4 GresTypes=gpu \
    CommunicationParameters=NoCtldInAddrAny \
    JobAcctGatherType=jobacct_gather/linux PriorityType=priority/multifactor \
    PriorityWeightFairshare=1000 PriorityWeightQOS=1000 PriorityWeightTRES=CPU=10,GRES/gpu=20 \
    PreemptType=preempt/qos PreemptMode=REQUEUE "$(since 21.08 AccountingStoreFlags=job_script,job_env)" \
    "PartitionName=debug Nodes=cn[1-2] TRESBillingWeights=CPU=1,Mem=0.25G"
echo "SlurmctldHost=standby(127.0.0.3)" >>"$SLURM_CONF"
printf 'Name=gpu Type=a100 File=/dev/%s\n' null zero >"$CLUSTER/gres.conf"

database_start
manage add cluster test
manage add qos low Priority=1 UsageFactor=0.5 MaxWall=600 GrpTRES=cpu=500
manage add qos urgent Priority=100 Preempt=low MaxJobsPerUser=2 Flags=DenyOnLimit
manage add account science Description=science GrpTRESMins=cpu=100000000
manage add account physics,biology Parent=science Fairshare=10
manage add user alice Account=physics,biology DefaultAccount=physics QOS=normal,low,urgent \
    WCKey=beam,cell DefaultWCKey=beam
manage add user bob Account=biology QOS=normal,low DefaultWCKey=cell AdminLevel=Operator
manage add user bob Account=physics Partition=debug MaxJobs=1
manage add coordinator Account=physics Names=alice
manage add resource Name=nastran Server=flex Type=License Count=100 Cluster=test \
    "$(slurm_at_least 23.02 && echo Allowed || echo PercentAllowed)=50"
controller_start
nodes_start

finish alice used --account=biology --wckey=cell --gres=gpu:1 --time=5 --wrap='srun sleep 2'
start bob victim --qos=low --nodelist=cn4 --exclusive --time=60
start alice preemptor --qos=urgent --nodelist=cn4 --exclusive --time=60
start alice steps --nodes=2 --gres=gpu:a100:1 --licenses=matlab:1,nastran@flex:3 --time=60 \
    --wrap='srun true; srun sleep 3000'
wait_until 60 has_step "$job.1"
start bob within-limit --account=physics --partition=debug --time=60
queue bob over-limit --account=physics --partition=debug --time=60
queue alice array --array=1-20%2 --hold --time=60
scontrol create reservation ReservationName=physics Accounts=physics Nodes=cn3 StartTime=now+2days Duration=60
! slurm_at_least 23.11 || scontrol create reservation ReservationName=gpus Users=bob TRES=gres/gpu=1 \
    Comment=text StartTime=now+4days Duration=60
scontrol update PartitionName=batch State=DOWN

daemon_stop slurmdbd
finish alice unreported --partition=debug --time=5 --wrap='srun true'
