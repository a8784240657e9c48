#!/usr/bin/env bats
# A site with slurmdbd, which the sealed slurmctld cannot reach; and a sample of the seeded edits.

load helpers

setup_file() {
    needs_command mariadbd
    export SITE_ACCOUNTING=yes
    site_start
    site_stop
    site_keep
}

setup() {
    site_restore
}

@test "a TRES or a QOS that is newer than the cache causes no finding" {
    manage add qos fresh
    echo "PartitionName=new Nodes=cn1 QOS=fresh" >>"$CLUSTER/partitions.conf"
    sed -i 's|^AccountingStorageTRES=.*|&,license/matlab|' "$SLURM_CONF"
    rehearse
    assert_clean_start
    rehearse --no-slurmdbd
    assert_status 3
    assert_output_has "slurmdbd was not asked"
}

@test "a state without a cache causes no finding" {
    rm "$CLUSTER"/state/{assoc_mgr_state,last_tres}*
    rehearse_as_slurm
    assert_clean_start
}

@test "a QOS that only the cache still has is not hidden" {
    manage add qos brief
    echo "PartitionName=brief Nodes=cn1 QOS=brief" >>"$CLUSTER/partitions.conf"
    controller_start
    controller_stop
    manage delete qos brief
    rehearse
    assert_refusal "invalid qos (brief)"
    assert_json '.rehearsal | [.file, .line]' "[\"$CLUSTER/partitions.conf\",2]"
}

@test "the rehearsal agrees with the real start on a few seeded edits" {
    python3 -B "$BATS_TEST_DIRNAME/agreement.py" --count 4 3>&-
}
