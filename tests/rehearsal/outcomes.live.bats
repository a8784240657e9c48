#!/usr/bin/env bats
# What a rehearsal says of each kind of start.

load helpers
load ../harness/corpus

setup_file() {
    site_start
    site_stop
    site_keep
    start_rehearsal_with_unknown_name
}

# In the background, since Debian's slurmctld tries such a name for ten seconds at each start.
start_rehearsal_with_unknown_name() {
    local copy=$CLUSTER/unknown-name nsswitch
    nsswitch=$(sed '/^hosts/c hosts: files' /etc/nsswitch.conf)
    overlay_file /etc/nsswitch.conf <<<"$nsswitch"
    cp -a "$CLUSTER/kept" "$copy"
    sed -i "/^NodeName=cn2/s/NodeAddr=[^ ]*/NodeAddr=unknown.invalid/; s|^StateSave.*|StateSaveLocation=$copy/state|" \
        "$copy/slurm.conf"
    spawn unknown-name slurm-statecheck rehearse --json "${PATIENCE[@]}" --conf "$copy/slurm.conf"
}

setup() {
    site_restore
}

@test "a healthy site starts, and only a rehearsal says so" {
    run slurm-statecheck
    assert_equal "${lines[0]}" "OK: slurmctld $(slurm_version) would load this state and keep every job. To prove that it starts: slurm-statecheck rehearse --conf $SLURM_CONF"
    run slurm-statecheck rehearse "${PATIENCE[@]}"
    assert_status 0
    assert_equal "${lines[0]}" "OK: slurmctld $(slurm_version) would start and keep every job"
    assert_output_has "Rehearsal: $SLURM_PREFIX/sbin/slurmctld started, listed and ended jobs"
}

@test "a refusal is given in slurmctld's words, with the file and line" {
    sed -i '2s/.*/    return slurm.SUCCESS)/' "$CLUSTER/job_submit.lua"
    rehearse
    assert_refusal "job_submit.lua:2:"
    assert_json '.rehearsal | [.version, .file, .line]' "[\"$(slurm_version)\",\"$CLUSTER/job_submit.lua\",2]"

    site_restore
    echo "PartitionName=long MaxTme=60" >>"$CLUSTER/partitions.conf"
    rehearse
    assert_refusal MaxTme

    site_restore
    conf "AccountingStorageTRES: gres/gpu"
    rehearse
    assert_refusal "Parse error"
    assert_json '.rehearsal | [.file, .line]' "[\"$SLURM_CONF\",$(wc -l <"$SLURM_CONF")]"
}

@test "a missing file is a refusal, without the minute that slurmctld waits for it" {
    rm "$CLUSTER/topology.conf"
    rehearse --timeout 50
    assert_refusal topology.conf
}

@test "the crash that comes only when nodes fail is found, with its backtrace" {
    local release
    release=$(slurm_version | cut -d. -f1,2)
    cd "$BATS_TEST_TMPDIR"
    corpus_case "$release" running-no-details case
    rehearse --conf case/slurm.conf case/state
    assert_status 2
    assert_finding rehearsal-crashed
    assert_json '.rehearsal | [.outcome, .signal, .when]' '["crashes",11,"when its nodes failed"]'
    ldd "$BUILD_DIR/slurm-statecheck" | grep -q libdw || skip "built without libdw"
    assert_json 'any(.rehearsal.frames[]; .function == "delete_step_records")' true
}

@test "a start that never ends is a hang" {
    lua 'while true do end'
    run slurm-statecheck rehearse --hang-after 1
    assert_status 2
    assert_output_has "would hang"
    assert_output_has rehearsal-hung
}

@test "each job, reservation, partition and node that the start loses or changes is named" {
    sed -i '/^NodeName=cn[14] /d' "$SLURM_CONF"
    sed -i 's/cn\[1-2\]/cn2/; s/cn\[3-4\]/cn3/' "$CLUSTER"/{topology,partitions}.conf
    sed -i 's/State=UP/State=DOWN/' "$CLUSTER/partitions.conf"
    rehearse
    assert_status 2
    assert_json '.rehearsal | [.outcome, .jobs_changed[]]' \
        '["starts",{"job_id":1,"from":"RUNNING","to":"NODE_FAIL"},{"job_id":3,"from":"RUNNING","to":"NODE_FAIL"}]'
    assert_json '.rehearsal | [.nodes_changed[].name, .reservations_changed[].name]' '["cn1","cn4","upkeep"]'
    assert_json '.rehearsal.partitions_changed | any(. == {name: "debug", from: "UP", to: "DOWN"})' true
    for code in rehearsal-job-ended rehearsal-reservation-lost rehearsal-cluster-changed; do
        assert_finding "$code"
    done
}

@test "a node that starts out down requeues one job, and shrinks another that may lose it" {
    conf "DownNodes=cn1,cn4 State=DOWN Reason=test"
    rehearse
    assert_json '[.findings[] | select(.found_by == "rehearsal" and .job_id) | [.job_id, .code]]' \
        '[[1,"rehearsal-job-requeued"],[3,"rehearsal-job-shrunk"]]'
}

@test "a start with -c loses every job" {
    rehearse --slurmctld-options=-c
    assert_status 2
    assert_json '[.rehearsal.jobs_changed[] | select(.to == null).job_id] | sort' '[1,2,3,4,5]'
    assert_finding rehearsal-job-lost
}

@test "what cannot be rehearsed is unknown, and says why" {
    rehearse --slurmctld /nowhere/slurmctld
    assert_status 3
    assert_output_has "--slurmctld: cannot open /nowhere/slurmctld"
    rehearse "$CLUSTER/state/job_state"
    assert_status 3
    assert_finding rehearsal-not-made
    assert_json '.rehearsal | [.outcome, .message]' '[null,"a rehearsal needs a whole state directory, not one file"]'
    rehearse --target 18.08
    assert_status 3
    assert_output_has "--target is 18.08, but $SLURM_PREFIX/sbin/slurmctld is $(slurm_version)"
    run slurm-statecheck rehearse --ignore rehearsal-not-made
    assert_status 3
    run slurm-statecheck rehearse --memory-limit 512
    assert_output_has "--memory-limit needs a unit"
}

@test "a node whose name does not resolve is reported" {
    wait_until 400 daemon_has_ended unknown-name
    run cat "$CLUSTER/log/unknown-name.out"
    assert_json '.rehearsal.nodes_changed' '[{"name":"cn2","from":"UP","to":"FUTURE"}]'
    assert_finding rehearsal-node-unusable
}
