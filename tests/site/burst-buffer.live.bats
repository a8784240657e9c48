#!/usr/bin/env bats
# The state file of burst_buffer/lua, as the real plugin writes it and reads it.

load restart

setup_file() {
    slurm_at_least 21.08 || skip "burst_buffer/lua came in 21.08"
    cluster_prepare
    CLUSTER_NODES=1 cluster_configure BurstBufferType=burst_buffer/lua
    cat >"$CLUSTER/burst_buffer.lua" <<<'for _, step in ipairs({"job_process", "pools", "job_teardown",
        "setup", "data_in", "test_data_in", "real_size", "paths", "pre_run", "post_run", "data_out",
        "test_data_out", "get_status"}) do _G["slurm_bb_" .. step] = function() return slurm.SUCCESS end end'
    echo Directive=BB_LUA >"$CLUSTER/burst_buffer.conf"
    controller_start
    nodes_start
    wait_for_job "$(printf '#!/bin/sh\n#BB_LUA\nsleep 600\n' | as_user alice sbatch --parsable --time=60)" RUNNING
    daemon_stop cn1 KILL
    keep_cluster
    export FILE=$CLUSTER/state/burst_buffer_lua_state
    (($(stat -c %s "$FILE") > 6)) # it has the job's buffer
}

setup() {
    restore_cluster
}

@test "a cut file stops the start, which works after a repair" {
    assert_equal "$(codes)" ""
    truncate --size=-1 "$FILE"
    assert_prediction state-file-damaged
    daemon_has_ended slurmctld
    slurm-statecheck repair --in-place --controllers-stopped --ignore state-filesystem-volatile
    assert_prediction ""
}

@test "an empty, tiny or zeroed file does what the check says" {
    local size
    for size in 0 3 5; do
        restore_cluster
        truncate --size="$size" "$FILE"
        assert_equal "$size $(statecheck | jq '.findings | any(.severity == "critical")')" \
            "$size $([[ $(observed) == refuses ]] && echo true || echo false)"
    done
    restore_cluster
    head -c 64 /dev/zero >"$FILE"
    assert_prediction state-file-damaged
}

@test "through 24.11, the .old copy is read in the place of a missing file" {
    mv "$FILE" "$FILE.old"
    truncate --size=-1 "$FILE.old"
    assert_prediction "$(slurm_at_least 25.05 || echo -n "state-file-damaged ")state-file-missing"
}

@test "without the plugin, the file is not read" {
    truncate --size=-1 "$FILE"
    edit_conf /^BurstBufferType/d
    assert_equal "$(predicted) $(observed)" "starts starts"
}
