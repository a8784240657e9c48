#!/usr/bin/env bats
# How `--slurmdbd` runs sacctmgr, and what it makes of answers that are odd, partial or absent.

load ../harness/corpus
load ../files/edit
load recorded

setup() {
    extras_case 24.11/accounting "$BATS_TEST_TMPDIR/case"
    cd "$BATS_TEST_TMPDIR/case" || return
    with_slurmdbd 24.11.7
}

# finds FINDINGS [OPTION...]: as "CODE:EFFECT[:JOB] ...".
finds() {
    run slurm-statecheck --json --slurmdbd --conf slurm.conf "${@:2}" state
    assert_json '[.findings[] | [.code, .effect, .job_id // empty] | join(":")] | sort | "found: " + join(" ")' "found: $1"
}

@test "the plain check runs no sacctmgr, and says how to ask" {
    run slurm-statecheck --conf slurm.conf state
    assert_status 0
    assert_output_has "--slurmdbd"
    [[ ! -e answers/asked ]]
}

@test "nothing is asked at a site without slurmdbd" {
    sed -i /^AccountingStorage/d slurm.conf
    run slurm-statecheck --slurmdbd --conf slurm.conf state
    [[ ! -e answers/asked ]]
}

@test "every question is a read-only one, with the slurm.conf that is being checked" {
    finds ""
    assert_equal "$(cut -d' ' -f1-5 answers/asked | uniq)" "slurm.conf --readonly --noheader --parsable2 show"
}

@test "each release's healthy state has no finding" {
    local release
    for release in $(corpus_releases); do
        extras_case "$release/accounting" "$BATS_TEST_TMPDIR/$release"
        cd "$BATS_TEST_TMPDIR/$release"
        with_slurmdbd "$release.0"
        finds ""
    done
}

@test "a failed question is never taken for an empty list" {
    : >answers/associations
    echo "sacctmgr: error: DBD_GET_ASSOCS failure: Socket timed out" >answers/associations.err
    finds slurmdbd-not-asked:unknown
    assert_output_has "Socket timed out"
    rm answers/associations.err
    echo "1|root|||more" >answers/associations
    finds slurmdbd-not-asked:unknown
    assert_output_has "cannot be read: 1|root|||more"
}

@test "a broken sacctmgr, or the caller's own MUNGE, says nothing about slurmdbd" {
    slurmdbd_fails "Munge encode failed" "Sending PersistInit msg: Protocol authentication error"
    finds slurmdbd-not-asked:unknown
    printf '#!/bin/sh\necho "sacctmgr: error while loading shared libraries" >&2; exit 127\n' >answers/sacctmgr
    finds slurmdbd-not-asked:unknown
    assert_output_has "while loading shared libraries"
}

@test "errors about a primary slurmdbd do not count when the backup answers" {
    echo "sacctmgr: error: _open_persist_conn: failed to open persistent connection to host:dbd1:6819: Connection refused" |
        tee answers/{config,clusters,qos,associations}.err
    finds ""
}

@test "a rejected sacctmgr is evidence only about its own release" {
    slurmdbd_fails "slurm_persist_conn_open: Failed to unpack SLURM_PERSIST_INIT message" \
        "Sending PersistInit msg: Incompatible versions of client and server code"
    finds slurmdbd-incompatible:degraded
    finds "" --target 25.05
    assert_output_has "rejects the installed sacctmgr"
}

@test "slurmdbd may be as new as the controller, or up to three releases newer" {
    local row
    for row in 24.05.8:slurmdbd-incompatible:degraded 24.11.0: 26.05.3: 31.05.1:; do
        with_slurmdbd "${row%%:*}"
        finds "${row#*:}" --target 24.11.7
    done
    assert_output_has "31.05.1, which this tool does not know"
}

@test "another id in clustername is a finding, unless the cluster was added after the last job" {
    printf 'test|77' >state/clustername
    echo 'test|1000' >answers/transactions
    finds cluster-id-mismatch:refuses-to-start
    echo 'test|4000000000' >>answers/transactions
    finds ""
    assert_output_has "which sacctmgr cannot show"
}

@test "a partition's QOS comes from the last DEFAULT line, and the message names that line" {
    printf '%s\n' 'PartitionName=DEFAULT qos=Gone AllowQos=ALL' 'PartitionName=own QOS="LOW"' \
        'PartitionName=inherits' >>slurm.conf
    finds partition-qos-unknown:refuses-to-start
    assert_output_has "slurm.conf:$(($(wc -l <slurm.conf) - 2)): QOS of partition inherits names Gone"
    run slurm-statecheck --gate --slurmdbd --conf slurm.conf state
    assert_status 0
}

@test "only pending jobs are named, and each only once" {
    sed -i '/alice\|bob/d' answers/associations
    sed -i /low/d answers/qos
    finds "job-association-unknown:degraded:2 job-association-unknown:degraded:6 job-association-unknown:degraded:7"
    sed -i /^AccountingStorageEnforce/d slurm.conf
    finds ""
}
