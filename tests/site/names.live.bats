#!/usr/bin/env bats
# The names and the syntax of the configuration: the real slurmctld must refuse what the check says
# it refuses, and nothing else.

load restart

setup_file() {
    cluster_prepare
    cluster_configure GresTypes=gpu
    touch "$CLUSTER/cgroup.conf"
    cp "$CLUSTER/cgroup.conf" "$CLUSTER/kept.cgroup"
    controller_start
    keep_cluster
}

setup() {
    restore_cluster
    rm -f "$CLUSTER"/{gres,topology}.conf
    cp "$CLUSTER/kept.cgroup" "$CLUSTER/cgroup.conf"
}

assert_agreement() {
    local prediction
    prediction=$(predicted)
    assert_equal "$prediction" "$(observed)" ||
        fail "$*" "$(statecheck | jq -r '.findings[].message')" "$(tail -5 "$CLUSTER/log/slurmctld.out")"
}

# Prints the names of a set, of any release.
names_of() {
    sed -n "s/^NAME($1, \"\\([^\"]*\\)\".*/\\1/p" "$SOURCE_DIR/validator/layouts/conf_names.def" | sort -u
}

# Compares the keys that we and slurmctld call unknown. Its parser names them all before it exits.
assert_same_unknown_keys() {
    local messages ours retired
    messages=$(statecheck | jq -r '.findings[] | select(.code == "conf-key-unknown") | .message')
    ours=$(grep -oP '(no longer has|does not have|does not know) "?\K\w+' <<<"$messages" | sort -u)
    # Some releases still parse these, only to refuse them afterwards.
    retired=$(grep -oP 'does not accept \K\w+' <<<"$messages" || echo none)
    assert_equal "$(observed)" refuses
    assert_equal "$ours" "$(grep -oP 'unrecognized key: \K\w+' "$CLUSTER/log/slurmctld.out" | grep -vxF "$retired" | sort -u)"
    [[ $ours == *Bogus* ]]
}

@test "of the keys of all releases, slurmctld knows those that the table gives it" {
    {
        echo Bogus=1
        names_of SLURM_CONF | sed 's/$/=1/' | grep -vE '^(FrontendName|PowerAction)='
        names_of NODE_LINE | sed 's/.*/NodeName=x& &=1/'
        names_of PARTITION_LINE | sed 's/.*/PartitionName=x& &=1/'
    } >>"$SLURM_CONF"
    echo "StateSaveLocation=$CLUSTER/state" >>"$SLURM_CONF"
    assert_same_unknown_keys

    setup
    { echo Bogus && names_of CGROUP_CONF; } | sed 's/$/=1/' >"$CLUSTER/cgroup.conf"
    assert_same_unknown_keys

    setup
    echo 'NodeName=cloud State=CLOUD' >>"$SLURM_CONF"
    { echo Bogus && names_of GRES_LINE; } | sed 's/.*/NodeName=cn1 &=1/' >"$CLUSTER/gres.conf"
    assert_same_unknown_keys
}

@test "slurmctld refuses the edits that the check calls critical, and no others" {
    local file lines
    while IFS='|' read -r file lines; do
        setup
        printf '%b\n' "$lines" >>"$CLUSTER/$file"
        [[ $file != topology.conf ]] || echo TopologyPlugin=topology/tree >>"$SLURM_CONF"
        assert_agreement "$file: $lines"
    done < <(grep -v '^#' "$BATS_TEST_DIRNAME/edits.txt" | awk -v step="${EDIT_STEP:-4}" 'NR % step == 0')
}

@test "a configuration of an older version needs a node and a partition" {
    edit_conf '/^NodeName=/d; s/Nodes=ALL//'
    assert_prediction "$(slurm_at_least 23.02.6 || echo conf-refused)"
    setup
    edit_conf 's/^PartitionName=batch/PartitionName=default/'
    assert_prediction "$(slurm_at_least 23.02.6 || echo conf-refused)"
}

@test "the files in PluginDir decide, whatever the table says" {
    local own=$CLUSTER/plugins installed
    installed=$(find "$SLURM_PREFIX"/lib* -name sched_backfill.so -printf %h -quit)
    mkdir -p "$own"
    ln -sf "$installed"/*.so "$own"
    printf '%s\n' "PluginDir=$own" JobSubmitPlugins=throttle2 >>"$SLURM_CONF"
    assert_prediction conf-plugin-unknown
    mv "$own"/job_submit_throttle{,2}.so
    assert_prediction ""
    daemon_stop slurmctld KILL
    assert_equal "$(statecheck --target 26.05 | jq '[.findings[].code] | index("conf-plugin-unknown")')" null

    edit_conf 's/throttle2/throttle/' # which the renamed file still calls itself
    assert_prediction ""
    daemon_stop slurmctld KILL
    rm "$own/job_submit_throttle2.so"
    assert_prediction conf-plugin-unknown
}

@test "this host must be a SlurmctldHost" {
    edit_conf 's/^SlurmctldHost=ctl/SlurmctldHost=other/'
    assert_prediction host-not-controller
    edit_conf 's/^SlurmctldHost=other/SlurmctldHost=localhost/'
    assert_prediction ""
}

@test "the unit's user must be root or SlurmUser" {
    local unit=/run/systemd/system/slurmctld.service.d/user.conf
    mkdir -p "${unit%/*}"
    printf '[Service]\nUser=root\nExecStart=\nExecStart=%s -D\n' "$SLURM_PREFIX/sbin/slurmctld" >"$unit"
    assert_equal "$(codes)" ""
    printf '[Service]\nUser=alice\nExecStart=\nExecStart=+%s -D\n' "$SLURM_PREFIX/sbin/slurmctld" >"$unit"
    assert_equal "$(codes)" ""
    sed -i 's/=+/=/' "$unit"
    assert_equal "$(codes)" unit-user-differs
    run slurm-statecheck --gate=strict
    rm -r /run/systemd
    assert_status 0

    chmod 666 "$CLUSTER/log/slurmctld.log"
    run as_user alice timeout 60 slurmctld -D
    assert_status 1
    [[ $output =~ fatal:.*(GID|uid|SlurmUser|Unauthorized) ]] || fail "$output"
}
