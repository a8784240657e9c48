#!/usr/bin/env bats
# What a change strands, on every release. stranded.live.bats has the real slurmctld confirm it.

load ../harness/corpus

setup() {
    CASE=$BATS_TEST_TMPDIR/case
}

check_case() {
    run slurm-statecheck --json --conf "$CASE/slurm.conf" "$@" "$CASE/state"
}

# change_held PATH CHANGE...: changes the record of the corpus's held job.
change_held() {
    HELD=$(awk -F'|' '$7 == "held" { print $1 }' "$CORPUS/$RELEASE/basic/squeue.txt")
    "$BUILD_DIR/tests/differential/mutate" "$CASE/state/job_state" "$CASE/state/job_state" "$HELD" "$@"
}

assert_held_is() {
    assert_json "[.findings[] | select(.job_id == $HELD) | .code] | join(\" \")" "$1"
}

@test "each release's pending jobs are compared with what it saved" {
    for RELEASE in $(corpus_releases); do
        corpus_case "$RELEASE" healthy "$CASE"
        change_held details.features text=fast time_limit number=90 time_min number=0
        cp "$CASE/slurm.conf" "$CASE/kept.conf"
        check_case
        assert_status 0
        local edit
        for edit in s/Feature=fast/Feature=quick/ '/^PartitionName/s/$/ MaxTime=89/'; do
            sed "$edit" "$CASE/kept.conf" >"$CASE/slurm.conf"
            check_case
            assert_status 1
            assert_held_is job-stranded
            check_case --slurmctld-options=-R # which keeps the saved nodes and partitions
            assert_held_is ""
        done
    done
}

@test "a job that could not run before, or may yet get its feature or license, is not blamed on the change" {
    RELEASE=25.11
    corpus_case "$RELEASE" healthy "$CASE"
    sed -i s/Feature=fast/Feature=quick/ "$CASE/slurm.conf"
    change_held details.features text=never
    check_case
    assert_held_is ""
    change_held details.features text=fast licenses text=abaqus@server:9
    echo NodeFeaturesPlugins=helpers >>"$CASE/slurm.conf"
    check_case
    assert_held_is ""

    change_held licenses 'text=matlab:5|ansys:2'
    check_case
    assert_held_is ""
    change_held licenses 'text=matlab:5|ansys:3'
    check_case
    assert_held_is job-stranded
    change_held licenses text=flat:1
    check_case
    assert_held_is job-license-unknown
    touch "$CASE/resources.yaml"
    check_case
    assert_held_is ""
}

@test "a job above MaxMemPerNode is reported only if it was within the old limit" {
    RELEASE=24.11
    corpus_case "$RELEASE" healthy "$CASE"
    change_held details.orig_pn_min_memory number=9000 bit_flags number=$((1 << 23))
    echo MaxMemPerNode=8000 >>"$CASE/slurm.conf"
    check_case
    assert_held_is ""
    change_held state_reason number=3 # Resources
    check_case
    assert_held_is job-stranded
    sed -i '/^PartitionName/s/$/ MaxMemPerCPU=8000/' "$CASE/slurm.conf"
    check_case
    assert_held_is ""
}

@test "a QOS with PartitionTimeLimit lets its jobs exceed MaxTime" {
    RELEASE=24.11
    corpus_case "$RELEASE" healthy "$CASE"
    local cache=$CASE/state/assoc_mgr_state id offset
    cp "$EXTRAS/$RELEASE/accounting/state/assoc_mgr_state" "$cache"
    id=$(slurm-statecheck dump --json "$cache" | jq 'first(.. | .qos? | arrays | .[0].id? | numbers)')
    change_held time_limit number=90 time_min number=0 qos_id number="$id"
    sed -i '/^PartitionName/s/$/ MaxTime=89/' "$CASE/slurm.conf"
    check_case
    assert_held_is job-stranded
    offset=$(slurm-statecheck dump "$cache" | awk '$2 == "qos[0].flags" { print $1 }')
    printf '\0\0\0\4' | dd of="$cache" bs=1 seek="$offset" conv=notrunc status=none
    check_case
    assert_held_is ""
}

@test "GPUs are counted only where gres.conf says how many there are" {
    corpus_case 24.11 healthy "$CASE"
    local lines expected
    while IFS='|' read -r expected lines; do
        printf '%b\n' "$lines" >"$CASE/gres.conf"
        check_case
        assert_json '[.findings[].message | capture(": (?<nodes>\\S+) must").nodes] | join(" ")' "$expected"
    done <<'EOF'
|Name=gpu Type=a100 File=/dev/nvidia[0-3]
|AutoDetect=nvml\nName=gpu Type=a100 File=/dev/nvidia0
|# each node has a file of its own
|NodeName=cn1 AutoDetect=nvml\nNodeName=cn2 Name=gpu Type=a100 MultipleFiles=/dev/a,/dev/b\nNodeName=cn2 Name=gpu Type=a100 File=/dev/c
cn2 cn3|NodeName=cn[1-3] Name=gpu Type=a100 File=/dev/nvidia0\nNodeName=cn1 Name=gpu Type=a100 File=/dev/nvidia1
cn1 cn2 cn3 cn4|Name=gpu Type=a100 Count=2
EOF
}

@test "a slingshot_state that is cut stops a start with that plugin, even with -i" {
    corpus_case 25.11 healthy "$CASE"
    # No package has the plugin. That of 24.11 loads these bytes, and refuses its own file when cut.
    printf '\0\0\0\2\4\0\4\7\4\0\0\0\0\10\0\0\0\0050x01\0\0\0\0\1\0\0\0\7\4\0\0\0\0\0' >"$CASE/state/slingshot_state"
    echo SwitchType=switch/hpe_slingshot >>"$CASE/slurm.conf"
    check_case
    assert_status 0
    truncate --size=-1 "$CASE/state/slingshot_state"
    check_case --slurmctld-options=-i
    assert_json '[.findings[] | .file + " " + .effect]' '["slingshot_state refuses-to-start"]'
    sed -i /^SwitchType/d "$CASE/slurm.conf"
    check_case
    assert_status 1
}
