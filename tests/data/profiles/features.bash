# Everything that needs no database, as far as the release has it: dynamic and cloud nodes, gang
# scheduling, MPS and shards, scrontab, burst buffers, containers, a topology, jobs in mid-flight,
# odd bytes, and many kinds of reservation and trigger.
# shellcheck disable=SC2154 # make-state sets $job

has_plugin() {
    [[ -n $(find -L "$SLURM_PREFIX"/lib/slurm "$SLURM_PREFIX"/lib/*/slurm-wlm -name "$1.so" 2>/dev/null) ]]
}

# 21.08 cannot without its JSON plugin.
can_save_power() {
    [[ $(slurm_version) != 21.08.* ]] || has_plugin serializer_json
}

configure() {
    local types=gpu,bandwidth gres=gpu:a100:2,bandwidth:no_consume:4G extra=()
    ! slurm_at_least 19.05 || types+=,mps extra+=(SelectType=select/cons_tres)
    ! slurm_at_least 22.05 || types+=,shard extra+=(MaxNodeCount=32)
    ! has_plugin burst_buffer_lua || extra+=(BurstBufferType=burst_buffer/lua)
    program prolog "test ! -e $CLUSTER/work/slow-prolog || sleep 3000"
    program epilog "test ! -e $CLUSTER/work/slow-epilog || sleep 3000"
    CLUSTER_NODES=6 CLUSTER_NODE_OPTIONS="Gres=$gres Feature=fast,ib" cluster_configure "${extra[@]}" \
        "GresTypes=$types" Licenses=matlab:4 JobAcctGatherType=jobacct_gather/linux \
        PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG SchedulerTimeSlice=3000 \
        "Prolog=$CLUSTER/bin/prolog" "Epilog=$CLUSTER/bin/epilog" MpiParams=ports=30000-30100 \
        SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=3000 ResumeTimeout=3000 \
        "SuspendExcNodes=cn[1-6]" TreeWidth=65533 MCSPlugin=mcs/user FirstJobId=15905000 \
        "$(since 20.11 ScronParameters=enable)" "$(slurm_at_least 21.08 || echo PrivateData=cloud)" \
        "NodeName=cloud[1-2] State=CLOUD CPUs=4 RealMemory=4000 Weight=100" \
        "NodeName=later1 State=FUTURE CPUs=4 RealMemory=4000" \
        "PartitionName=gang Nodes=cn5 OverSubscribe=FORCE:2" \
        "PartitionName=urgent Nodes=cn6 PriorityTier=10 AllowGroups=alice MaxTime=600"
    can_save_power || sed -i '/^Suspend/d; /^Resume/d' "$SLURM_CONF"
    printf 'NodeName=cn[1-6] Name=gpu Type=a100 File=/dev/%s Cores=%s\n' null 0-7 zero 8-15 >"$CLUSTER/gres.conf"
    share_gpus 19.05 cn2 mps 200
    share_gpus 22.05 cn3 shard 8
    cat >"$CLUSTER/burst_buffer.lua" <<<'for _, step in ipairs({"job_process", "pools", "job_teardown", "test_data_in", "test_data_out",
        "setup", "data_in", "real_size", "paths", "pre_run", "post_run", "data_out", "get_status"}) do
        _G["slurm_bb_" .. step] = function() return slurm.SUCCESS end end'
    echo Directive=BB_LUA >"$CLUSTER/burst_buffer.conf"
}

# share_gpus RELEASE NODE GRES COUNT
share_gpus() {
    slurm_at_least "$1" || return 0
    sed -i "/^NodeName=$2 /s/Gres=/&$3:$4,/" "$SLURM_CONF"
    echo "NodeName=$2 Name=$3 Count=$4" >>"$CLUSTER/gres.conf"
}

finished_jobs() {
    finish alice failed --wrap='srun -n2 sh -c "exit 3"'
    finish bob signalled --wrap='kill -SEGV $$'
    finish alice finished-gpu --gres=gpu:1 --wrap='srun true'
}

running_jobs() {
    start alice steps --nodelist='cn[1-2]' --ntasks=4 --gres=gpu:a100:1,bandwidth:1G --no-kill \
        --licenses=matlab:1 --mail-type=END --mail-user=alice --signal=B:USR1@60 --time=600 \
        --wrap='srun --resv-ports --cpu-freq=low -m plane=2 sleep 3000'
    wait_until 60 has_step "$job.0"
    strigger --set --jobid="$job" --fini --program=/bin/true
    strigger --set --jobid="$job" --time --offset=-60 --program=/bin/true
    start bob pending-step --nodelist=cn1 --ntasks=1 \
        --wrap='srun --exclusive sleep 3000 & sleep 1; srun --exclusive sleep 3000'
    wait_until 60 has_step "$job.0"
    start bob resized --nodelist='cn[1,3-4]' --wrap='srun -N1 -n1 sleep 3000'
    wait_until 60 has_step "$job.0"
    scontrol update "JobId=$job" NodeList='cn[1,3]'
    start alice $'odd \e[31m\xff\xfe"|\\ é' --nodelist=cn1 --comment=$'two\nlines\tPROTOCOL_VERSION'
    queue bob array --array=1-9:2%2 --nodelist=cn1
    wait_for_job "${job}_3" RUNNING
    ! slurm_at_least 19.05 || start alice mps --gres=mps:50 --wrap='srun sleep 3000'
    ! slurm_at_least 19.05 || start bob per-task --gpus-per-task=1 --ntasks=1 --nodelist=cn1 --mem-per-gpu=200
    ! slurm_at_least 22.05 || start bob shards --gres=shard:3 --wrap='srun sleep 3000'
    start alice gang-first --partition=gang --ntasks=16
    queue bob gang-second --partition=gang --ntasks=16
    wait_for_job "$job" SUSPENDED
    start bob preempted --nodelist=cn6 --ntasks=16
    start alice preemptor --partition=urgent --ntasks=16
    can_save_power || return 0
    queue alice on-cloud --nodelist=cloud1
    wait_for_job "$job" CONFIGURING
}

pending_jobs() {
    local first
    queue alice held --hold --constraint='[fast*1&ib*1]' --nodes=2-3 --exclude=cn4 --switches=1@10 \
        --nice=5 --deadline=now+3000days --time=60 --time-min=10 --mem-bind=local
    first=$job
    queue bob depends --dependency="afterok:$first?afternotok:$first" --partition=batch,gang
    queue bob many-tasks --array=0-900:3%5 --begin=now+2days --cpus-per-task=2 --threads-per-core=1
    printf 'cn1\ncn2\ncn1\n' >hosts
    SLURM_HOSTFILE=hosts queue alice arbitrary --hold --distribution=arbitrary --ntasks=3
    printf '#!/bin/sh\n#BB_LUA size=1G\nsleep 3000\n' >job.sh
    as_user bob sbatch --job-name=het --hold --ntasks=1 : --ntasks=2 job.sh
    ! has_plugin burst_buffer_lua || as_user alice sbatch --job-name=buffered --time=60 --nodelist=cn1 job.sh
    ! slurm_at_least 21.08 || queue alice container --hold --container="$CLUSTER/work/bundle"
    ! slurm_at_least 22.05 || queue bob prefers --hold --prefer=fast
    ! slurm_at_least 23.02 || queue bob sizes --hold --nodes=1-5:2 --extra=text
    if command -v scrontab; then
        program edit-crontab 'printf "#SCRON -J cron\n3 4 29 2 * true\n@yearly true\n" >"$1"'
        EDITOR=edit-crontab as_user alice script --quiet --return --command "scrontab -e" /dev/null
    fi
}

dynamic_nodes() {
    slurm_at_least 22.05 || return 0
    scontrol create NodeName='made[1-2]' CPUs=2 RealMemory=1000 State=CLOUD Feature=made
    mkdir -p "$CLUSTER/spool/joined"
    spawn joined slurmd -D -Z -N joined --conf 'CPUs=2 RealMemory=1000 Feature=joined'
    wait_until 60 sh -c 'sinfo --nodes=joined --noheader --format=%T | grep idle'
    queue bob on-dynamic --nodelist=joined --wrap='srun sleep 3000'
    wait_for_job "$job" "RUNNING|SUSPENDED"
}

reserve() {
    scontrol create reservation "ReservationName=$1" Duration=60 "StartTime=now+$((++day))days" "${@:2}"
}

reservations_and_triggers() {
    local day=20
    reserve maintenance Users=root Nodes=ALL Flags=MAINT,IGNORE_JOBS
    reserve cores Users=alice,bob Nodes=cn1 CoreCnt=2 Flags=IGNORE_JOBS
    reserve licences Users=-bob Licenses=matlab:2 Flags=LICENSE_ONLY
    reserve weekly Users=alice NodeCnt=1 Features=fast PartitionName=batch Flags=WEEKLY,IGNORE_JOBS
    queue alice reserved --reservation=weekly --time=10
    reserve floating Users=bob Nodes=cn4 Flags=TIME_FLOAT,IGNORE_JOBS
    reserve partition Users=bob PartitionName=gang Nodes=ALL Flags=PART_NODES,IGNORE_JOBS
    ! slurm_at_least 20.11 || reserve group Groups=alice Nodes=cn3 Flags=MAGNETIC,IGNORE_JOBS
    strigger --set --node='cn[1-2]' --down --flags=PERM --program=/bin/true
    strigger --set --node --fail --program='/bin/true argument'
    strigger --set --reconfig --program=/bin/true
    strigger --set --primary_slurmdbd_failure --program=/bin/true
    scontrol create PartitionName=temporary Nodes=cn1 State=DRAIN
}

jobs_in_mid_flight() {
    start alice in-epilog --nodelist=cn4
    touch slow-epilog
    scontrol requeue "$job"
    wait_for_job "$job" COMPLETING
    touch slow-prolog
    start bob in-prolog --nodelist=cn2
    scontrol update NodeName=cn3 State=DRAIN Reason=$'fan \xff failed'
    scontrol update PartitionName=batch State=DOWN
}

configure
controller_start
nodes_start
finished_jobs
running_jobs
pending_jobs
dynamic_nodes
reservations_and_triggers
jobs_in_mid_flight
