# Plugins that put data of their own in a job: topology, switch, and from 24.05 the step manager.
# shellcheck disable=SC2154 # make-state sets $job

options=(TopologyPlugin=topology/tree JobAcctGatherType=jobacct_gather/linux MpiParams=ports=30000-30100)
printf 'SwitchName=%s\n' 's1 Nodes=cn[1-2]' 's2 Nodes=cn[3-4]' 'top Switches=s[1-2]' >"$CLUSTER/topology.conf"
if slurm_at_least 24.05; then
    options[0]=TopologyPlugin=topology/block
    printf '%s\n' 'BlockName=b1 Nodes=cn[1-2]' 'BlockName=b2 Nodes=cn[3-4]' BlockSizes=2,4 >"$CLUSTER/topology.conf"
fi
if slurm_at_least 24.05; then
    options+=(SwitchType=switch/nvidia_imex)
elif slurm_at_least 20.02; then
    options+=(SwitchType=switch/cray_aries)
else
    options+=(CheckpointType=checkpoint/ompi) # switch/generic crashes slurmd in the namespace
fi
cluster_configure "${options[@]}"
controller_start
nodes_start

finish alice finished --nodes=2 --wrap='srun true'
start alice steps --nodes=3 --switches=2 --wrap='srun --resv-ports sleep 3000'
wait_until 60 has_step "$job.0"
queue bob held --hold --nodes=2
if slurm_at_least 24.05; then
    start bob managed --stepmgr --nodes=2 --resv-ports=4 --wrap='srun sleep 3000'
    wait_until 60 has_step "$job.0"
fi
! slurm_at_least 24.05 || start bob segments --nodes=4 --segment=2
