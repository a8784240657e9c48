#!/usr/bin/env bats
# The names and the syntax of the configuration, for every release. names.live.bats has the real
# slurmctld confirm them.

load ../harness/corpus

setup() {
    CASE=$BATS_TEST_TMPDIR/case
}

# check_with TARGET [FILE] LINE...: checks the target's healthy case, with lines added to a file.
check_with() {
    local target=$1 file=slurm.conf
    shift
    [[ $1 != *.conf || $1 == *' '* ]] || { file=$1 && shift; }
    corpus_case "${target:0:5}" healthy "$CASE"
    printf '%s\n' "$@" >>"$CASE/$file"
    check_again "$target"
}

check_again() {
    run slurm-statecheck --json --target "$1" --conf "$CASE/slurm.conf" "$CASE/state"
}

# assert_refused CODE TEXT: that is the only finding, and its message has the text.
assert_refused() {
    assert_status 2
    assert_json '[.findings[].code] | join(" ")' "$1"
    [[ $(jq -r '.findings[0].message' <<<"$output") == *"$2"* ]] || fail "$output"
}

assert_clean() {
    assert_json '.findings' '[]'
}

@test "a misspelt key is given its file, its line and the nearest name" {
    local release
    for release in $(corpus_releases); do
        check_with "$release" 'Include more.conf'
        printf '# more\n\nschedulerparamters=\\\nbf_continue\n' >"$CASE/more.conf"
        check_again "$release"
        assert_refused conf-key-unknown "$CASE/more.conf:3: Slurm $release does not know \"schedulerparamters\" here. Did you mean SchedulerParameters?"
    done
    check_with 25.11 'PartitionName=p MaxTme=60'
    assert_refused conf-key-unknown "Did you mean MaxTime?"
    check_with 25.11 'NodeNmae=cn5 CPUs=2'
    assert_refused conf-key-unknown "Did you mean NodeName?"
    check_with 25.11 MaxTime=60
    assert_refused conf-key-unknown "It belongs on a PartitionName line."
}

@test "a retired key is refused from its release on, with what replaces it" {
    check_with 20.02 'SallocDefaultCommand="srun --pty bash"'
    assert_clean
    check_with 20.11 'SallocDefaultCommand="srun --pty bash"'
    assert_refused conf-key-unknown "Use LaunchParameters=use_interactive_step"
    check_with 25.11 AccountingStorageLoc=db
    assert_refused conf-key-unknown "does not accept AccountingStorageLoc=db. Remove the line."
    check_with 25.11 FastSchedule=1 CoreSpecPlugin=none
    assert_clean
    check_with 23.02 cgroup.conf ConstrainKmemSpace=no
    assert_clean
    check_with 23.11 cgroup.conf ConstrainKmemSpace=no
    assert_refused conf-key-unknown "cgroup.conf:1: Slurm 23.11 no longer has ConstrainKmemSpace"
}

@test "a key that came with a maintenance release needs that release" {
    check_with 26.05.1 cgroup.conf CgroupJobIdPaths=yes
    assert_refused conf-key-unknown "It needs 26.05.2 or later."
    local target
    for target in 26.05.2 26.05; do
        check_again "$target"
        assert_clean
    done
}

@test "a version that is newer than the table may have new keys, but not misspelt or retired ones" {
    check_with 26.05.99 QuantumParameters=on
    assert_clean
    assert_json '.not_checked | any(test("QuantumParameters at .* may be new"))' true
    check_with 26.05.99 SchedulerParamters=defer
    assert_refused conf-key-unknown "Did you mean"
    check_again 26.11
    assert_json '[.findings[].code | select(startswith("conf-"))]' '[]'
    check_with 26.05.99 CacheGroups=0
    assert_refused conf-key-unknown "no longer has"
}

@test "a bad value is refused from 21.08" {
    check_with 20.11 KillWait=soon AccountingStorageEnforce=limit
    assert_clean
    check_with 21.08 KillWait=soon
    assert_refused conf-value-invalid "KillWait=soon is not a number"
    check_with 21.08 AccountingStorageEnforce=qos,limit
    assert_refused conf-value-invalid "Did you mean limits?"
}

@test "a line that cannot be read is critical, and hides no job behind false findings" {
    check_with 24.11 'Include more.conf'
    assert_refused conf-syntax "more.conf: No such file"
    check_with 24.11 ''
    sed -i 's/^NodeName=cn2 /NodeName cn2 /' "$CASE/slurm.conf"
    check_again 24.11
    assert_refused conf-syntax 'expected Key=Value, found "NodeName cn2'
    assert_json '.not_checked | any(test("the state against slurm.conf"))' true

    run slurm-statecheck repair --conf "$CASE/slurm.conf" --output "$CASE/out" "$CASE/state"
    assert_status 3
    assert_output_has "expected Key=Value"
}

@test "without a readable StateSaveLocation, no other directory is judged" {
    iconv -t UTF-16 "$CORPUS/24.11/basic/slurm.conf" >"$BATS_TEST_TMPDIR/slurm.conf"
    run slurm-statecheck --json --target 24.11 --conf "$BATS_TEST_TMPDIR/slurm.conf"
    assert_status 2
    assert_json '[.findings[].code] | unique' '["conf-syntax"]'
    local mode
    for mode in "" --monitoring --gate; do
        run slurm-statecheck ${mode:+"$mode"} --target 24.11 --conf "$BATS_TEST_TMPDIR/slurm.conf"
        assert_output_has "refuse to start"
    done
}

@test "a plugin of another release, or a misspelt one, is refused" {
    check_with 25.11 AccountingStorageType=accounting_storage/filetxt
    assert_refused conf-plugin-unknown "Use accounting_storage/slurmdbd"
    check_with 21.08 TopologyPlugin=topology/flat
    assert_refused conf-plugin-unknown "It needs 25.05 or later."
    check_with 25.11 SchedulerType=sched/backfil
    assert_refused conf-plugin-unknown "Did you mean sched/backfill?"
    check_with 25.11 SelectType=cons_tres
    assert_refused conf-refused "Did you mean select/cons_tres?"
}

@test "a site's own plugin is left unjudged where the target is not installed" {
    check_with 21.08 JobSubmitPlugins=lua2,billing PriorityType=priority/oursite
    assert_clean
    assert_json '[.not_checked[] | select(test("the plugin"))] | length' 3
}

@test "files that slurmctld does not read do not stop it" {
    check_with 25.11 topology.conf nonsense
    assert_clean
    echo TopologyPlugin=topology/tree >>"$CASE/slurm.conf"
    check_again 25.11
    assert_refused conf-syntax topology.conf:1
    touch "$CASE/topology.yaml"
    check_again 25.11
    assert_clean

    check_with 25.11 gres.conf 'Name=gpu Fiel=/dev/full'
    assert_status 1
    assert_output_has "slurmd exits"
    echo 'NodeName=cloud1 State=CLOUD' >>"$CASE/slurm.conf"
    check_again 25.11
    assert_refused conf-key-unknown "gres.conf:3"
}

@test "these findings do not stop the gate, nor hide one that does" {
    check_with 24.11 Bogus=1 SchedulerType=sched/backfil 'KillWait: 5'
    run slurm-statecheck --gate=strict --target 24.11 --conf "$CASE/slurm.conf" "$CASE/state"
    assert_status 0
    assert_output_has conf-key-unknown
    truncate --size=-100 "$CASE/state/job_state"
    run slurm-statecheck --gate --target 24.11 --conf "$CASE/slurm.conf" "$CASE/state"
    assert_status 2
}
