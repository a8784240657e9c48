#!/usr/bin/env bats
# slurm-crashlog summary, and its forms for monitoring.

load records

setup() {
    records_setup
}

# Four nodes see one crashed job each. cn3 sees nine more, shared out between $1 users.
put_crashes_on_cn3() {
    put "(range(1; 5) | {job_id: ., node: \"cn\\(.)\"}),
        (range(9) | {job_id: (10 + .), node: \"cn3\", user_id: (64000 + . % $1), cause: \"${2:-bus-error}\"})"
}

@test "crashes are counted by signature, with dates and the cores that are on disk" {
    head -c 4096 /dev/zero >"$BATS_TEST_TMPDIR/core"
    facts=$(stat --format='bytes: %s, inode: %i, mtime_us: %.6Y' "$BATS_TEST_TMPDIR/core" | tr -d .)
    put "{age: 90000, core: {status: \"present\", path: (\$tmp + \"/core\"), $facts}},
        {age: 80000, rank: 1, node: \"cn2\", core: {status: \"present\", path: \"/nonexistent\", $facts}},
        {job_id: 2, user_id: 64999, executable: \"/needs \\\"escapes\\\"\"},
        {job_id: 3, signature: \"past-the-cap\", count: 40}"
    run slurm-crashlog summary --json
    assert_json '[.crash_count, .job_count, .core_bytes]' '[43,3,4096]'
    assert_json '.signatures[0] | [.signature, .count, .job_count, .user_count, .nodes, .core_bytes]' \
        '["aaaa",3,2,2,"cn[1-2]",4096]'
    assert_json '.signatures[0] | .first_seen + " " + .last_seen' \
        "$(date -d "@$((NOW - 90000))" +%FT%T) $(date -d "@$((NOW - 60))" +%FT%T)"
    run slurm-crashlog summary
    assert_output_has "43 crashes in 3 jobs on 2 nodes"
    assert_output_has "4.0 KiB"
}

@test "a node where several users' jobs crash is suspect" {
    put_crashes_on_cn3 3
    run slurm-crashlog summary
    assert_output_has "cn3 is suspect: 10 jobs of 4 different users"
    run slurm-crashlog --monitoring
    assert_status 1
    assert_equal "${lines[0]}" "SLURM-CRASHLOG WARNING: 13 crashes in 13 jobs in 24 hours; suspect: cn3 |\
 crashes=13;;;0 crashed_jobs=13;;;0 suspect_nodes=1;0;;0 core_bytes=0B;;;0 skipped_files=0;;;0"
}

@test "one user's bad day, or running out of memory, does not make a node suspect" {
    put_crashes_on_cn3 1
    run slurm-crashlog summary --json
    assert_json .suspect_nodes '[]'
    rm -r "$STORE"
    put_crashes_on_cn3 3 out-of-memory
    run slurm-crashlog summary --json
    assert_json .suspect_nodes '[]'
}

@test "nor does a cluster where every node is as bad" {
    put 'range(60) | {job_id: (. + 1), node: "cn\(. % 4)", user_id: (64000 + . % 5)}'
    run slurm-crashlog summary --json
    assert_json .suspect_nodes '[]'
}

@test "--monitoring obeys its thresholds, and is UNKNOWN on stdout when it cannot tell" {
    put 'range(1; 4) | {job_id: .}'
    for case in "0 3 3" "1 2 3" "2 1 2"; do
        read -r expected warning critical <<<"$case"
        run slurm-crashlog summary --monitoring -w "$warning" -c "$critical"
        assert_status "$expected"
    done
    for mistake in --dir=/nonexistent --warning=many; do
        status=0 output=$(slurm-crashlog --monitoring "$mistake" 2>/dev/null) || status=$?
        assert_status 3
        assert_output_has "SLURM-CRASHLOG UNKNOWN: "
    done
}

@test "promtool accepts the metrics, and they have all that the alert rules use" {
    needs_command promtool
    put_crashes_on_cn3 3
    metrics=$BATS_TEST_TMPDIR/crashlog.prom
    run slurm-crashlog --prometheus "$metrics"
    assert_status 0
    assert_equal "$output" ""
    promtool check metrics <"$metrics"
    grep -Fx 'slurm_crashlog_crashes{cause="bus-error"} 9' "$metrics"
    grep -Fx 'slurm_crashlog_suspect_node_jobs{node="cn3"} 10' "$metrics"
    run slurm-crashlog doctor --node-only --prometheus "$metrics.node"
    promtool check metrics <"$metrics.node"
    used=$(grep -o 'slurm_crashlog_[a-z_]*' "$SOURCE_DIR/contrib/prometheus/slurm-crashlog.rules.yml")
    for name in $used; do
        grep -q "^${name}[ {]" "$metrics" "$metrics.node" || fail "no metric $name"
    done
}
