#!/usr/bin/env bats
# What a change strands. After the real restart every job is released: those that the check named
# must stay behind, and all the others must run.

load restart

setup_file() {
    cluster_prepare
    printf 'Name=gpu Type=a100 File=/dev/%s\n' null zero >"$CLUSTER/gres.conf"
    CLUSTER_NODES=2 CLUSTER_NODE_OPTIONS=Gres=gpu:a100:2 cluster_configure GresTypes=gpu \
        Licenses=matlab:4,ansys:2,stata:2 "PartitionName=short Nodes=cn1 MaxTime=60" "PartitionName=spare Nodes=cn1"
    edit_conf '/^NodeName=cn1 /s/$/ Feature=intel,ib/; /^NodeName=cn2 /s/$/ Feature=amd,ib/
        /^PartitionName=batch /s/$/ MaxTime=600/'
    cp "$CLUSTER/gres.conf" "$CLUSTER/kept.gres"
    controller_start
    nodes_start
    local name options
    while read -r name options; do
        # shellcheck disable=SC2086 # several options
        submit --hold --job-name="$name" --time=1 $options --wrap=true
    done <<'EOF'
plain
intel --constraint=intel
either --constraint=intel|amd
both --constraint=intel&ib
counted --constraint=[intel*1&amd*1] --nodes=2
two-ib --constraint=ib --nodes=2
big --mem=40G
big-cpus --mem-per-cpu=10G --cpus-per-task=4
big-amd --mem=20G --constraint=amd
long --time=300
flexible --time=300 --time-min=5
two-partitions --time=50 --partition=short,batch
only-short --time=50 --partition=short
matlab3 --licenses=matlab:3
matlab1 --licenses=matlab
ansys --licenses=ansys
EOF
    submit --hold --job-name=untimed --wrap=true
    # It waits already, so no change is to blame.
    submit --hold --job-name=stuck --time=90 --partition=short --wrap=true
    scontrol create reservation ReservationName=course Users=alice StartTime=now+1day Duration=60 \
        Licenses=stata:2 Flags=LICENSE_ONLY
    scontrol create reservation ReservationName=demo Users=root,alice StartTime=now+1day Duration=60 \
        Nodes=cn1 PartitionName=spare
    submit --job-name=reserved --time=1 --partition=batch --reservation=demo --wrap=true
    daemon_stop cn1
    daemon_stop cn2
    keep_cluster
}

setup() {
    restore_cluster
    cp "$CLUSTER/kept.gres" "$CLUSTER/gres.conf"
}

teardown() {
    daemon_stop cn1 KILL
    daemon_stop cn2 KILL
}

# named CODE: the names of the jobs that have this finding.
named() {
    statecheck | jq -r --arg code "$1" '[.findings[] | select(.code == $code) | .job.name] | sort | join(" ")'
}

left_behind() {
    squeue --noheader --states=all --format='%j %T' | awk '$2 != "COMPLETED" && $1 != "stuck" && $1 != "reserved" { print $1 }' |
        LC_ALL=C sort | paste -sd' '
}

is_left_behind() {
    [[ $(left_behind) == "$1" ]]
}

release_all() {
    controller_start
    nodes_start
    local id
    for id in $(squeue --noheader --format=%A); do
        scontrol release "$id" || true # one that can never run may be refused
    done
}

# With nothing else left to run, a job that still waits for these reasons waits for good.
has_final_reasons() {
    ! squeue --noheader --format='%j %T %r' | grep -vE ' PENDING (BadConstraints|PartitionConfig|PartitionTimeLimit|MaxMemPerLimit|Licenses|JobHeld|Reservation)'
}

assert_stranded() {
    assert_equal "$(named job-stranded)" "$1"
    release_all
    { wait_until 90 is_left_behind "$1" && wait_until 90 has_final_reasons; } ||
        fail "$(squeue --states=all --format='%j %T %r')"
}

@test "an unchanged configuration strands nothing" {
    assert_equal "$(codes)" ""
}

@test "a renamed feature, a lower MaxTime and fewer licenses strand the jobs that need them" {
    edit_conf 's/Feature=intel/Feature=xeon/; s/MaxTime=600/MaxTime=2:00:00/; s/MaxTime=60$/MaxTime=30/
        s/matlab:4/matlab:2/'
    run statecheck
    assert_status 1
    assert_stranded "both counted intel long matlab3 only-short"
}

@test "less memory, or fewer nodes with a feature, strands the jobs that need more" {
    edit_conf '/^NodeName=cn1 /s/=64000/=32000/; /^NodeName=cn2 /s/=64000/=16000/; s/amd,ib/amd/'
    assert_stranded "big big-amd big-cpus two-ib"
}

@test "a lower MaxMemPerNode strands jobs, and a license that is gone is not waited for" {
    edit_conf 's/,ansys:2//; /^PartitionName=batch /s/$/ MaxMemPerNode=40000 MaxMemPerCPU=64000/'
    # These held jobs may have been above the old limit too, unless sbatch refuses such jobs.
    assert_equal "$(codes)" job-license-unknown
    assert_equal "$(named job-license-unknown)" ansys
    echo EnforcePartLimits=ANY >>"$SLURM_CONF"
    assert_stranded "big big-cpus"
}

@test "a job loses the reservation that the start deletes" {
    edit_conf '/^PartitionName=spare /d'
    assert_equal "$(codes)" "job-reservation-dropped reservation-dropped"
    assert_equal "$(named job-reservation-dropped)" reserved
    controller_start
    nodes_start
    wait_for_job "$(squeue --noheader --states=all --name=reserved --format=%A)" \
        "$(slurm_at_least 23.02.3 && echo RESV_DEL_HOLD || echo COMPLETED)"
}

@test "a reservation is deleted if its licenses are no longer there" {
    local edit
    for edit in s/stata:2/stata:1/ s/,stata:2//; do
        restore_cluster
        edit_conf "$edit"
        assert_equal "$(codes)" reservation-dropped
        controller_start
        assert_equal "$(scontrol show reservation | grep -c course)" 0
    done
}

drained() {
    scontrol --oneliner show node | grep -oP '^NodeName=\K\w+(?=.*count reported lower)' | paste -sd,
}

is_drained() {
    [[ $(drained) == "$1" ]]
}

@test "a node is drained if gres.conf has too few of its GPUs, or another type" {
    local lines
    for lines in 'cn2 Name=gpu Type=a100 File=/dev/null' 'cn2 Name=gpu Type=h100 File=/dev/null,/dev/zero'; do
        teardown && restore_cluster
        printf 'NodeName=%s\n' 'cn1 Name=gpu Type=A100 File=/dev/null,/dev/zero,/dev/full' "$lines" >"$CLUSTER/gres.conf"
        run statecheck
        assert_json '[.findings[] | select(.code == "node-gres-missing") | .message | test(": cn2 must have")]' '[true]'
        controller_start
        nodes_start
        wait_until 60 is_drained cn2 || fail "$(sinfo -R)"
    done
}
