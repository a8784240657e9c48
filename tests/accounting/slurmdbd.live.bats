#!/usr/bin/env bats
# What `slurm-statecheck --slurmdbd` predicts, beside what a real slurmctld then does with a real
# slurmdbd. It needs MariaDB, and takes too long for `make check`: run `make check-slurmdbd`.
# OTHER_SLURM_PREFIXES names installations of other releases, whose slurmdbd is tried too.
# shellcheck disable=SC2154 # bats' `run` sets $output

load ../harness/cluster
load ../data/profiles/database

database() {
    mariadb --no-defaults "--socket=$CLUSTER/mariadb/socket" "$@"
}

# The job named "running" runs, and the others are pending.
setup_file() {
    needs_command mariadbd
    cluster_prepare
    CLUSTER_NODES=1 cluster_configure SlurmUser=slurm "SlurmctldPidFile=$CLUSTER/log/slurmctld.pid" \
        AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 \
        AccountingStorageEnforce=associations,qos
    chown slurm "$CLUSTER/state"
    database_start
    manage add cluster test
    manage add qos high,spare
    manage add account physics,biology,guests
    manage add user alice account=physics qos=normal,high
    manage add user bob account=biology
    controller_start
    nodes_start
    as_user bob sbatch --job-name=running --wrap 'sleep 9000'
    wait_for_job 1 RUNNING
    as_user alice sbatch --job-name=high --begin=now+1day --qos=high --wrap true
    as_user bob sbatch --job-name=bob --begin=now+1day --wrap true
    reserve guests Accounts=physics,guests
    reserve alone Users=alice
    reserve both Users=alice,bob
    ! slurm_at_least 25.11 || reserve spare QOS=spare
    controller_stop
    daemon_stop cn1 KILL
    daemon_stop slurmdbd
    mkdir "$CLUSTER/saved"
    cp -a "$CLUSTER/state" "$SLURM_CONF" /etc/passwd "$CLUSTER/saved"
    mariadb-dump --no-defaults "--socket=$CLUSTER/mariadb/socket" --databases slurm_acct_db \
        >"$CLUSTER/saved/database.sql"
}

reserve() {
    scontrol create reservation "ReservationName=$1" "$2" Nodes=cn1 StartTime=now+9days Duration=1 Flags=OVERLAP,IGNORE_JOBS
}

setup() {
    daemon_stop slurmctld KILL
    daemon_stop slurmdbd KILL
    rm -rf "$CLUSTER/state"
    cp -a "$CLUSTER"/saved/{state,slurm.conf} "$CLUSTER"
    cat "$CLUSTER/saved/passwd" >/etc/passwd
    database -e 'drop database if exists slurm_acct_db'
    database <"$CLUSTER/saved/database.sql"
    slurmdbd_start
}

# predicts FINDINGS: as "CODE:EFFECT[:JOB] ...". SlurmUser asks.
predicts() {
    cluster_install "$BUILD_DIR/slurm-statecheck"
    run as_user "${ASKER:-slurm}" slurm-statecheck --json --slurmdbd "${@:2}"
    assert_json '[.findings[] | [.code, .effect, .job_id // empty] | join(":")] | sort | "found: " + join(" ")' "found: $1"
}

# refuses WORDS: slurmctld exits, with these words in its log.
refuses() {
    controller_spawn
    wait_until 90 daemon_has_ended slurmctld
    grep -i "fatal: .*$1" "$CLUSTER/log/slurmctld.out" || fail "$(tail "$CLUSTER/log/slurmctld.out")"
}

does_without_slurmdbd() {
    if slurm_at_least 24.11; then
        controller_spawn
        wait_until 90 grep "Retrying initial connection" "$CLUSTER/log/slurmctld.out"
    else
        refuses "\(must be up\|without TRES\)"
    fi
}

assert_queue() {
    assert_equal "$(squeue --noheader --sort=i --format=%T:%r | xargs)" "$1"
}

assert_reservations() {
    assert_equal "$(scontrol --oneliner show reservation | grep -oP '^ReservationName=\K(?!spare)\w+' | sort | xargs)" "$1"
}

set_enforcement() {
    sed -i "/^AccountingStorageEnforce=/d" "$SLURM_CONF"
    [[ -z $1 ]] || echo "AccountingStorageEnforce=$1" >>"$SLURM_CONF"
}

# mark_deleted TABLE CONDITION: slurmdbd may refuse to remove what an active job uses. A database
# that was restored from a backup can lack it all the same.
mark_deleted() {
    daemon_stop slurmdbd
    database slurm_acct_db -e "update $1 set deleted = 1 where $2"
    slurmdbd_start
}

# Without the usage that slurmdbd adds up by itself.
database_checksum() {
    mariadb-dump --no-defaults "--socket=$CLUSTER/mariadb/socket" --skip-dump-date \
        --ignore-table=slurm_acct_db.test_last_ran_table slurm_acct_db | grep -v '_usage_' | sha256sum
}

@test "a healthy site has no finding, stopped or running, and the questions change nothing" {
    local before
    before=$(database_checksum)
    predicts ""
    assert_equal "$(database_checksum)" "$before"
    controller_start
    assert_queue "RUNNING:None PENDING:BeginTime PENDING:BeginTime"
    assert_reservations "alone both guests"
    predicts ""
}

@test "a partition's QOS that the database lacks" {
    echo PartitionName=more Nodes=cn1 QOS=HIGH AllowQos=high,normal AllowAccounts=Physics >>"$SLURM_CONF"
    predicts ""
    echo PartitionName=typo Nodes=cn1 QOS=hihg >>"$SLURM_CONF"
    predicts partition-qos-unknown:refuses-to-start
    refuses "invalid qos"

    set_enforcement associations
    if slurm_at_least 25.11; then
        predicts partition-qos-unknown:refuses-to-start
        refuses "invalid qos"
    else
        predicts partition-qos-unknown:degraded
        controller_start
    fi
}

@test "an unknown name in a partition's lists stops only 25.11 and later, and only if it is a QOS" {
    echo PartitionName=more Nodes=cn1 AllowAccounts=physics,gone >>"$SLURM_CONF"
    predicts partition-account-unknown:none
    controller_start
    controller_stop
    printf '%s\n' 'PartitionName=DEFAULT DenyQos=gone' 'PartitionName=last Nodes=cn1' >>"$SLURM_CONF"
    if slurm_at_least 25.11; then
        predicts "partition-account-unknown:none partition-qos-unknown:refuses-to-start"
        refuses "invalid DenyQOS"
    else
        predicts "partition-account-unknown:none partition-qos-unknown:none"
        controller_start
    fi
}

@test "a pending job whose QOS is gone waits, but only if QOS are enforced" {
    mark_deleted qos_table "name = 'high'"
    predicts job-qos-unknown:degraded:2
    controller_start
    assert_queue "RUNNING:None PENDING:InvalidQOS PENDING:BeginTime"

    setup
    mark_deleted qos_table "name = 'high'"
    set_enforcement associations
    predicts ""
    controller_start
    assert_queue "RUNNING:None PENDING:BeginTime PENDING:BeginTime"
}

@test "a pending job whose association may no longer use its QOS waits, until the remedy is used" {
    manage modify user alice set qos=normal
    predicts job-qos-unknown:degraded:2
    controller_start
    assert_queue "RUNNING:None PENDING:InvalidQOS PENDING:BeginTime"
    scontrol update JobId=2 QOS=normal
    controller_stop
    predicts ""
}

@test "a pending job whose association is gone waits, and a running one goes on" {
    mark_deleted test_assoc_table "user = 'bob'"
    predicts job-association-unknown:degraded:3
    controller_start
    assert_queue "RUNNING:None PENDING:BeginTime PENDING:InvalidAccount"

    # The saved job now has no id of an association, and is matched by its names.
    controller_stop
    predicts job-association-unknown:degraded:3
    manage add user bob account=biology
    predicts ""
    controller_start
    [[ $(squeue --noheader --jobs=3 --format=%r) != InvalidAccount ]]
}

@test "a reservation is deleted if one of its accounts is gone, but only under enforcement" {
    manage delete account guests
    predicts reservation-account-unknown:degraded
    controller_start
    assert_reservations "alone both"

    setup
    manage delete account guests
    set_enforcement ""
    predicts ""
    controller_start
    assert_reservations "alone both guests"
}

@test "a reservation whose users are all gone is deleted through 24.11" {
    grep -v ^alice: "$CLUSTER/saved/passwd" >/etc/passwd
    predicts "reservation-user-unknown:degraded reservation-user-unknown:none"
    controller_start
    if slurm_at_least 25.05; then
        assert_reservations "alone both guests"
    else
        assert_reservations "both guests"
    fi
}

@test "a reservation whose QOS is gone is deleted" {
    slurm_at_least 25.11 || skip "reservations have a QOS from 25.11"
    manage delete qos spare
    predicts reservation-qos-unknown:degraded
    controller_start
    [[ $(scontrol show reservation) != *ReservationName=spare* ]]
}

@test "without slurmdbd the controller starts from its cache, which must have each partition's QOS" {
    daemon_stop slurmdbd
    predicts slurmdbd-unreachable:degraded
    controller_start
    assert_queue "RUNNING:None PENDING:BeginTime PENDING:BeginTime"
    daemon_stop slurmctld KILL
    echo PartitionName=typo Nodes=cn1 QOS=hihg >>"$SLURM_CONF"
    predicts "partition-qos-unknown:refuses-to-start slurmdbd-unreachable:degraded"
    refuses "invalid qos"
}

@test "without slurmdbd and without a cache, it refuses or waits" {
    daemon_stop slurmdbd
    for file in assoc_mgr_state last_tres; do
        daemon_stop slurmctld KILL
        cp -a "$CLUSTER/saved/state" "$CLUSTER"
        rm "$CLUSTER/state/$file"*
        predicts slurmdbd-unreachable:refuses-to-start
        does_without_slurmdbd
    done
}

@test "without slurmdbd, a damaged cache stops the start" {
    daemon_stop slurmdbd
    truncate --size=-3 "$CLUSTER/state/assoc_mgr_state"
    predicts "slurmdbd-unreachable:degraded state-file-damaged:refuses-to-start"
    refuses "Incomplete assoc mgr state"
}

@test "a slurmdbd that hangs is given up on in time" {
    kill -STOP "$(daemon_pid slurmdbd)"
    predicts slurmdbd-unreachable:degraded --timeout 10
    assert_output_has "sacctmgr did not finish"
}

@test "a user from whom PrivateData hides the associations raises no alarm" {
    daemon_stop slurmdbd
    slurmdbd_start PrivateData=users,accounts
    cp -R "$CLUSTER/state" "$CLUSTER/work/copy"
    chown -R alice "$CLUSTER/work/copy"
    ASKER=alice predicts "" --conf "$SLURM_CONF" "$CLUSTER/work/copy"
    assert_output_has "PrivateData hides"
    predicts ""
    refute_output_has "PrivateData hides"
}

new_database() {
    daemon_stop slurmdbd
    database -e 'drop database slurm_acct_db'
    slurmdbd_start
}

@test "a new database lacks the jobs' associations, and from 24.11 has another cluster id" {
    local lost="job-association-unknown:degraded:2 job-association-unknown:degraded:3 reservation-account-unknown:degraded"
    ! slurm_at_least 25.11 || lost+=" reservation-qos-unknown:degraded"
    new_database
    if slurm_at_least 24.11 && ! slurm_at_least 25.11; then
        predicts "cluster-id-mismatch:refuses-to-start $lost"
        refuses "CLUSTER ID MISMATCH"
    else
        predicts "$lost"
        controller_start
        assert_queue "RUNNING:None PENDING:InvalidAccount PENDING:InvalidAccount"
    fi
}

@test "a cluster that was added again has another id, and the remedy works" {
    slurm_at_least 24.11 || skip "clusters have an id from 24.11"
    local mismatch='any(.findings[]; .code == "cluster-id-mismatch")'
    new_database
    manage add cluster test
    run slurm-statecheck --json --slurmdbd
    assert_json "$mismatch" true
    refuses "CLUSTER ID MISMATCH"
    rm "$CLUSTER/state/clustername"
    controller_start
    controller_stop
    run slurm-statecheck --json --slurmdbd
    assert_json "$mismatch" false
}

@test "a file clustername with another id stops the start" {
    slurm_at_least 24.11 || skip "clusters have an id from 24.11"
    local id
    id=$(cut -d'|' -f2 "$CLUSTER/state/clustername")
    printf 'test|%d' $((id % 4000 + 1)) >"$CLUSTER/state/clustername"
    predicts cluster-id-mismatch:refuses-to-start
    refuses "CLUSTER ID MISMATCH"
}

@test "a slurmdbd of another release is predicted to accept the controller exactly if it does" {
    [[ -n ${OTHER_SLURM_PREFIXES:-} ]] || skip "OTHER_SLURM_PREFIXES names no other installation"
    local prefix
    for prefix in $OTHER_SLURM_PREFIXES; do
        setup
        SLURMDBD_PREFIX=$prefix new_database
        run slurm-statecheck --json --slurmdbd
        local predicted=$output
        # The other release's own sacctmgr learns the version, and must lead to the same finding.
        mkdir -p "$BATS_TEST_TMPDIR/bin" && ln -sf "$prefix/bin/sacctmgr" "$BATS_TEST_TMPDIR/bin"
        PATH=$BATS_TEST_TMPDIR/bin:$PATH run slurm-statecheck --json --slurmdbd
        local filter='any(.findings[]; .code == "slurmdbd-incompatible")'
        assert_json "$filter" "$(jq "$filter" <<<"$predicted")"
        output=$predicted

        controller_spawn
        wait_until 90 controller_has_tried
        if grep -q "Failed to unpack SLURM_PERSIST_INIT" "$CLUSTER/log/slurmctld.out"; then
            assert_json '[.findings[] | "\(.code):\(.effect)"] | join(" ")' slurmdbd-incompatible:degraded
            grep "Running as primary" "$CLUSTER/log/slurmctld.out"
            daemon_stop slurmctld KILL
            rm "$CLUSTER"/state/assoc_mgr_state*
            predicts slurmdbd-incompatible:refuses-to-start
            does_without_slurmdbd
        else
            assert_json "$filter" false
        fi
    done
}

controller_has_tried() {
    controller_has_settled || grep -q "Retrying initial connection" "$CLUSTER/log/slurmctld.out"
}
