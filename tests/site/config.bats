#!/usr/bin/env bats
# Saved state against slurm.conf, on every release. config.live.bats puts the same to slurmctld.

load ../harness/corpus

setup() {
    CASE=$BATS_TEST_TMPDIR/case
}

# check_case RELEASE [OPTION...]
check_case() {
    run slurm-statecheck --json --target "$1" --conf "$CASE/slurm.conf" "${@:2}" "$CASE/state"
}

assert_findings() {
    assert_json '[.findings[] | [.code, .effect, .job_id // empty] | join(" ")] | join(", ")' "$1"
}

@test "a job on an unknown node is killed, and from 22.05 requeued" {
    local release effect
    for release in $(corpus_releases); do
        corpus_case "$release" unknown-node "$CASE"
        check_case "$release"
        effect=requeues-jobs
        ((${release%.*} >= 22)) || effect=kills-jobs
        [[ $release != 20.02 ]] || check_case 20.02.7
        assert_status 2
        assert_findings "job-node-unknown $effect $(corpus_spoiled_job "$release" unknown-node)"
    done
}

@test "a step on a removed node crashes 20.02 before its patch 6" {
    corpus_case 20.02 conf-node-removed "$CASE"
    check_case 20.02.5
    assert_findings "job-node-unknown crashes 7"
    check_case 20.02.6
    assert_findings "job-node-unknown kills-jobs 7"
}

@test "a job in an unknown partition is killed" {
    local release
    for release in $(corpus_releases); do
        corpus_case "$release" unknown-partition "$CASE"
        check_case "$release"
        assert_findings \
            "job-partition-unknown kills-jobs $(corpus_spoiled_job "$release" unknown-partition)"
    done
}

@test "from 25.11 a pending job outlives one of its partitions" {
    corpus_case 25.05 conf-partition-removed "$CASE"
    check_case 25.05
    assert_findings "job-partition-unknown kills-jobs 13"
    check_case 25.11
    assert_findings ""
}

@test "changed cores are traced to their line" {
    corpus_case 24.05 conf-cores-changed "$CASE"
    check_case 24.05
    assert_findings "job-cores-changed requeues-jobs 6"
    assert_output_has "16 cores, but $CASE/slurm.conf:$(grep -n 'NodeName=cn3' "$CASE/slurm.conf" |
        cut -d: -f1) gives it 12"
}

@test "MaxJobCount drops jobs from 24.05, and one more before 25.05.3" {
    corpus_case 23.11 conf-max-job-count "$CASE"
    check_case 23.11
    assert_findings "queue-over-max-job-count degraded"
    corpus_case 25.05 conf-max-job-count "$CASE"
    check_case 25.05.3
    assert_json '[.findings[].job_id] | sort' '[10,11,12,13,14,15,16,18]'
    check_case 25.05.2
    assert_json '.findings | length' 9
}

@test "another SelectType stops 18.08, and is a warning later" {
    corpus_case 18.08 conf-select-changed "$CASE"
    check_case 18.08
    assert_findings "select-type-changed refuses-to-start"
    check_case 19.05
    assert_findings "select-type-changed degraded"
}

@test "select/cons_res must give way to cons_tres by 23.11" {
    corpus_case 23.02 healthy "$CASE"
    sed -i 's/cons_tres/cons_res/' "$CASE/slurm.conf"
    check_case 23.11
    assert_output_has "Slurm 23.11 no longer has select/cons_res"
    corpus_case 18.08 healthy "$CASE"
    sed -i 's/cons_res/cons_tres/' "$CASE/slurm.conf"
    check_case 19.05
    assert_status 0
}

@test "a newline in clustername needs no slurm.conf to be found" {
    corpus_case 24.05 clustername-newline "$CASE"
    run slurm-statecheck --json "$CASE/state"
    assert_findings "clustername-malformed refuses-to-start"
    corpus_case 24.11 clustername-newline "$CASE"
    check_case 24.11
    assert_findings ""
}

@test "a --no-kill job loses only the node that is set DOWN, unless it has no other" {
    corpus_case 22.05 healthy "$CASE"
    "$BUILD_DIR/tests/differential/mutate" "$CASE/state/job_state" "$CASE/state/job_state" 5 kill_on_node_fail number=0
    local outcome='first(.findings[] | select(.job_id == 5)) | .outcome'
    echo DownNodes=cn2 >>"$CASE/slurm.conf"
    check_case 22.05
    assert_json "$outcome" "slurmctld takes the node from the --no-kill job, and kills its tasks there."
    echo DownNodes=cn1 >>"$CASE/slurm.conf"
    check_case 22.05
    assert_json "$outcome" "slurmctld kills the batch job and requeues it."
}

@test "KeepPartInfo keeps a removed partition only from 23.11.5" {
    corpus_case 23.11 conf-partition-removed "$CASE"
    echo ReconfigFlags=KeepPartInfo >>"$CASE/slurm.conf"
    check_case 23.11.4
    assert_findings "job-partition-unknown kills-jobs 13"
    check_case 23.11.5
    assert_findings ""
}

@test "SwitchType may come or go only in state from 24.11, or before the target is 23.11" {
    extras_case 24.05/fabric "$CASE"
    sed -i /^SwitchType/d "$CASE/slurm.conf"
    check_case 24.11
    assert_findings "switch-type-changed refuses-to-start"
    extras_case 24.11/fabric "$CASE"
    sed -i /^SwitchType/d "$CASE/slurm.conf"
    check_case 24.11
    assert_findings ""
    corpus_case 23.02 healthy "$CASE"
    echo SwitchType=switch/hpe_slingshot >>"$CASE/slurm.conf"
    check_case 23.02
    assert_findings ""
    check_case 24.05
    assert_findings "switch-type-changed refuses-to-start"
}

@test "dynamic nodes follow the static ones, in node_state's order" {
    local folder
    for folder in "$EXTRAS"/*/dynamic; do
        extras_case "${folder#"$EXTRAS"/}" "$CASE"
        check_case "$(<"$folder/version.txt")"
        assert_findings ""
        run slurm-statecheck repair --conf "$CASE/slurm.conf" --target "$(<"$folder/version.txt")" \
            --output "$CASE/repaired" "$CASE/state"
        assert_output_has "nothing to repair"
    done

    extras_case 24.11/dynamic "$CASE"
    sed -i '/^NodeName=cn1 /s/CoresPerSocket=8/CoresPerSocket=2/' "$CASE/slurm.conf"
    check_case 24.11
    assert_findings "job-cores-changed requeues-jobs 1"
    assert_output_has "gives cn1 16 cores"
}

@test "from 23.02.2 to 23.11.1 a start sorts dynamic nodes by name, which harms their jobs" {
    extras_case 22.05/dynamic "$CASE"
    local version
    for version in 23.02.1 23.11.2 23.11; do
        check_case "$version"
        assert_findings ""
    done
    for version in 23.02.2 23.02 23.11.1; do
        check_case "$version"
        assert_json '[.findings[].job_id] | sort' '[1,2,3]'
        assert_output_has "in a new order"
    done
}

@test "MaxNodeCount keeps out the dynamic nodes that were saved last" {
    extras_case 24.11/dynamic "$CASE"
    sed -i 's/^MaxNodeCount=.*/MaxNodeCount=3/' "$CASE/slurm.conf"
    check_case 24.11
    assert_json '[.findings[] | select(.code == "job-node-unknown" and (.message | test("holds burst1,"))) | .job_id] | sort' '[1,2,3]'
}
