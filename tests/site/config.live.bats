#!/usr/bin/env bats
# Changes to slurm.conf: the real slurmctld must harm the jobs that were named, and no others.

load ../files/edit
load restart

# give_gpus TYPE DEVICE...: writes gres.conf.
give_gpus() {
    printf "Name=gpu Type=$1 File=/dev/%s\n" "${@:2}" >"$CLUSTER/gres.conf"
}

setup_file() {
    cluster_prepare
    give_gpus a100 null zero
    local extra=(GresTypes=gpu "PartitionName=debug Nodes=cn[1-2] State=UP")
    ! slurm_at_least 19.05 || extra+=(SelectType=select/cons_tres)
    ! slurm_at_least 22.05 || extra+=(MaxNodeCount=8)
    CLUSTER_NODE_OPTIONS=Gres=gpu:a100:2 cluster_configure "${extra[@]}"
    controller_start
    nodes_start

    local job node
    for job in '--exclude=cn[2-4] --gres=gpu:a100:1 -p debug' '--exclude=cn[1,4] -N2 --no-requeue' \
        '--exclude=cn[1-3]' '--nodelist=cn4'; do
        # shellcheck disable=SC2086 # several options
        wait_for_job "$(submit $job --wrap='sleep 600')" RUNNING
    done
    wait_for_job "$(submit --nodelist=cn3 --wrap=true)" COMPLETED
    REQUIRES_NODES=$(submit --hold --nodelist='cn[3-4]' --wrap=true)
    IN_TWO_PARTITIONS=$(submit --hold --partition=debug,batch --wrap=true)
    export REQUIRES_NODES IN_TWO_PARTITIONS
    submit --hold --array=1-5 --wrap=true
    submit --hold --wrap=true
    ! slurm_at_least 19.05 || submit --hold --gpus=1 --wrap=true
    if slurm_at_least 22.05; then
        scontrol create NodeName=dynamic NodeAddr=127.0.0.1 Port=17009 CPUs=4 RealMemory=1000 \
            State=FUTURE
        scontrol update NodeName=dynamic State=RESUME
        submit --hold --nodelist=dynamic --wrap=true
    fi
    # A task that is split off keeps its place in the file, and the array's head goes to the end.
    wait_until 60 scontrol update JobId="$(submit --hold --array=1-2 --wrap=true)_1" Comment=split
    submit --hold --wrap=true -n1 : --hold -n1
    for node in cn{1..4}; do
        daemon_stop "$node" KILL
    done
    keep_cluster
}

setup() {
    restore_cluster
    give_gpus a100 null zero
}

remove_node() {
    edit_conf "/^NodeName=$1 /d"
}

@test "harmless changes raise nothing" {
    edit_conf '/^NodeName=cn1 /s/Sockets=2 CoresPerSocket=8/Sockets=4 CoresPerSocket=4/
        /^NodeName=cn2 /s/gpu:a100:2/gpu:a100:4/
        /^NodeName=cn4 /{p;s/cn4/cn0/;s/17004/17005/}'
    echo 'NodeName=cn2 Name=gpu Type=a100 File=/dev/full,/dev/random' >>"$CLUSTER/gres.conf"
    assert_prediction ""
}

@test "a removed node ends or requeues its jobs" {
    remove_node cn4
    assert_prediction job-node-unknown
    restore_cluster
    remove_node cn3
    assert_prediction job-node-unknown
}

@test "a removed node that a partition still has stops the start" {
    remove_node cn2
    assert_prediction "job-node-unknown partition-node-unknown"
    slurm_at_least 20.02 || return 0
    restore_cluster
    printf '%s\n' 'NodeSet=set Nodes=cn[4-5]' 'PartitionName=more Nodes=cn1,set' >>"$SLURM_CONF"
    assert_prediction partition-node-unknown
}

@test "with -R, a node must leave its saved partitions too" {
    edit_conf '/^PartitionName=debug /s/cn\[1-2\]/cn1/'
    remove_node cn2
    assert_prediction "job-node-unknown partition-node-unknown" -R

    restore_cluster
    controller_start
    scontrol update PartitionName=debug Nodes=cn1
    scontrol update PartitionName=batch Nodes='cn[1,3-4]'
    controller_stop
    remove_node cn2
    assert_prediction job-node-unknown -R
}

@test "a dynamic node needs room under MaxNodeCount" {
    slurm_at_least 22.05 || skip "dynamic nodes came in 22.05"
    edit_conf '/^MaxNodeCount/d'
    assert_prediction job-node-unknown
}

@test "a node that slurm.conf sets DOWN ends or requeues its running jobs" {
    edit_conf '/^NodeName=cn4 /s/$/ State=down/'
    assert_prediction job-node-down
    restore_cluster
    echo 'DownNodes=cn[1,3] Reason="no fan"' >>"$SLURM_CONF"
    assert_prediction job-node-down
    restore_cluster
    printf '%s\n' DownNodes=cn1 'DownNodes=cn[1-2] State=DRAIN' >>"$SLURM_CONF"
    assert_prediction ""
    restore_cluster
    echo DownNodes=cn1 >>"$SLURM_CONF"
    assert_prediction "" -R
}

# Leaves the kept state, but with the node_state of a controller that then saw cn1 fail.
fail_node_after_the_save() {
    restore_cluster
    controller_start
    scontrol update NodeName=cn1 State=DOWN Reason=gone
    controller_stop
    cp "$CLUSTER/state/node_state" "$BATS_TEST_TMPDIR"
    restore_cluster
    cp "$BATS_TEST_TMPDIR/node_state" "$CLUSTER/state"
}

@test "a node that node_state has DOWN harms only a job that started later, and State=IDLE averts that" {
    fail_node_after_the_save
    assert_equal "$(codes)" job-node-failed
    replace_field "$CLUSTER/state/node_state" saved 8 '\0\0\0\0\x60\0\0\0'
    cp "$CLUSTER/state/node_state" "$BATS_TEST_TMPDIR"
    assert_prediction job-node-down
    restore_cluster
    cp "$BATS_TEST_TMPDIR/node_state" "$CLUSTER/state"
    edit_conf '/^NodeName=cn1 /s/$/ State=IDLE/'
    assert_prediction ""
}

@test "a changed count of cores" {
    edit_conf '/^NodeName=cn[34] /s/CoresPerSocket=8/CoresPerSocket=6/'
    assert_prediction job-cores-changed
    restore_cluster
    edit_conf '/^NodeName=cn[34] /s/CoresPerSocket=8/CoresPerSocket=6/'
    assert_prediction "$(slurm_at_least 22.05 || echo job-cores-changed)" -R
}

@test "a changed count or type of GPUs" {
    edit_conf '/^NodeName=cn1 /s/gpu:a100:2/gpu:a100:4/'
    give_gpus a100 null zero full random
    assert_prediction "$(! slurm_at_least 19.05 || echo job-gres-changed)"
    restore_cluster
    edit_conf '/^NodeName=cn1 /s/gpu:a100:2/gpu:h100:2/'
    echo 'NodeName=cn1 Name=gpu Type=h100 File=/dev/tty,/dev/urandom' >>"$CLUSTER/gres.conf"
    assert_prediction "$(! slurm_at_least 23.11 || echo job-gres-changed)"
}

@test "a GRES that is no longer listed ends no job" {
    edit_conf 's/ Gres=\S+//; /^GresTypes/d'
    assert_prediction job-gres-unknown
}

@test "a removed partition ends its jobs, unless part_state restores it" {
    edit_conf '/^PartitionName=debug /d'
    assert_prediction job-partition-unknown
    restore_cluster
    edit_conf '/^PartitionName=debug /d'
    assert_prediction "" -R
    restore_cluster
    edit_conf 's/^PartitionName=debug .*/ReconfigFlags=KeepPartInfo/'
    assert_prediction "$(slurm_at_least 23.11.5 || echo job-partition-unknown)"
}

@test "a change to select/linear" {
    edit_conf 's,^SelectType=.*,SelectType=select/linear,; /^SelectTypeParameters/d; /^MaxNodeCount/d'
    assert_equal "$(predicted)" "$(observed)"
}

@test "a lower MaxJobCount" {
    local short limit expected=queue-over-max-job-count
    for short in 1 3; do # of the last component, then of the last array's head
        restore_cluster
        limit=$(($(wc -l <"$CLUSTER/kept.jobs") + 4 - short)) # one record is of five tasks
        if slurm_at_least 24.05; then
            expected="job-over-max-job-count job-relative-dropped"
            slurm_at_least 25.05.3 || limit=$((limit + 1))
        fi
        printf '%s\n' "MaxJobCount=$limit" MaxArraySize=10 >>"$SLURM_CONF"
        assert_prediction "$expected"
    done
}

@test "a renamed cluster is refused until the file clustername goes" {
    edit_conf 's/^ClusterName=.*/ClusterName=other/'
    assert_prediction clustername-mismatch
    rm "$CLUSTER/state/clustername"
    assert_prediction ""
}

@test "a name that is defined twice" {
    edit_conf '/^NodeName=cn4 /{p;s/17004/17005/}'
    assert_prediction conf-refused
    restore_cluster
    edit_conf '/^PartitionName=debug /p'
    assert_prediction "$(! slurm_at_least 20.02 || echo conf-refused)"
}

@test "other spellings of the same configuration" {
    mkdir -p "$CLUSTER/test"
    {
        printf '%s\r\n' 'nodename=DEFAULT sockets = 2 realmemory=64000 \ # continued' \
            '   corespersocket=0x8 gres="gpu:a100:2"'
        printf '%s\r\n' 'NODENAME=cn[1-2],cn3 NodeAddr=127.0.0.1,127.0.0.1,127.0.0.1 Port=[17001-17003]' \
            'NodeName=cn4 NodeAddr=127.0.0.1 Port=17004 CPUs=16 # NodeName=cn5' \
            'partitionname=default Nodes="cn1 cn2"' 'PartitionName="debug"'
    } >"$CLUSTER/test/nodes.conf"
    edit_conf '/^(NodeName|PartitionName=debug)/d; s/^ClusterName=test/clustername = TEST/'
    echo 'include %c/nodes.conf' >>"$SLURM_CONF"
    assert_prediction ""
}

@test "the remedies for a running controller work" {
    controller_start
    for node in cn{1..4}; do
        node_start "$node"
    done
    wait_until 60 scontrol update JobId="$REQUIRES_NODES" ReqNodeList=
    wait_until 60 scontrol update JobId="$IN_TWO_PARTITIONS" Partition=batch
    for job in $(squeue --noheader --nodelist=cn1,cn4 --format=%A); do
        scancel "$job"
        wait_for_job "$job" CANCELLED
    done
    job_states >"$BATS_TEST_TMPDIR/jobs"
    controller_stop
    for node in cn{1..4}; do
        daemon_stop "$node" KILL
    done
    remove_node cn4
    edit_conf '/^PartitionName=debug /d'
    run statecheck
    assert_status 0
    controller_start
    assert_equal "$(job_states)" "$(cat "$BATS_TEST_TMPDIR/jobs")"
}
