#!/usr/bin/env bats
# --monitoring and --prometheus, and the alert rules, before their real consumers.

load helpers

setup() {
    METRICS=$BATS_TEST_TMPDIR/textfile/statecheck.prom
    mkdir "${METRICS%/*}"
}

assert_metric() {
    grep -qxF "slurm_statecheck_$1" "$METRICS" || fail "no $1 in:" "$(<"$METRICS")"
}

@test "the status line agrees with the exit status, and has performance data" {
    local names=(OK WARNING CRITICAL) cases=(healthy pending-no-details job-state-cut) verdict
    for verdict in 0 1 2; do
        use_state 22.05 "${cases[verdict]}"
        run slurm-statecheck --monitoring "$STATE"
        assert_status "$verdict"
        [[ ${lines[0]} =~ ^STATECHECK\ ${names[verdict]}:\ [^|]+\ \|(\ [a-z_]+=[0-9]+s?\;\;\;0)+$ ]]
    done
    assert_output_has " critical=1;"
    [[ ${lines[1]} == "critical job-record-unreadable"* ]]
}

@test "a failure and bad usage are UNKNOWN, on stdout, and a path adds no performance data" {
    run sh -c '"$@" 2>/dev/null' - slurm-statecheck --monitoring $'/absent | x=1\n'
    assert_status 3
    [[ ${lines[0]} == "STATECHECK UNKNOWN: the check could not be made: cannot open /absent"* ]]
    refute_output_has "|"
    run sh -c '"$@" 2>/dev/null' - slurm-statecheck --nonsense --monitoring
    assert_status 3
    assert_output_has "STATECHECK UNKNOWN: this command has no option --nonsense"
}

@test "metrics replace the file in one step, for all to read, with the time of the run" {
    use_state 22.05 invalid-job-state
    echo old >"$METRICS"
    ln "$METRICS" "$BATS_TEST_TMPDIR/open-elsewhere"
    local before
    before=$(date +%s)
    umask 077
    run slurm-statecheck --prometheus "$METRICS" "$STATE"
    assert_status 2
    assert_silent
    assert_equal "$(<"$BATS_TEST_TMPDIR/open-elsewhere")" old
    assert_equal "$(find "${METRICS%/*}" -type f -printf %m)" 644
    assert_metric 'verdict 2'
    assert_metric 'jobs 18'
    assert_metric 'jobs_at_risk 1'
    assert_metric 'findings_by_code{code="job-field-invalid",effect="refuses-to-start"} 1'
    (($(awk '/^slurm_statecheck_last_run/ { print $2 }' "$METRICS") >= before))
}

@test "a check that fails replaces an ok, and metrics that cannot be written are unknown" {
    use_state 22.05
    slurm-statecheck --prometheus "$METRICS" "$STATE"
    run slurm-statecheck --prometheus "$METRICS" "$STATE/absent"
    assert_status 3
    assert_metric 'verdict 3'
    run slurm-statecheck --prometheus "$STATE/absent/file.prom" "$STATE"
    assert_status 3
    assert_output_has "cannot create $STATE/absent/file.prom"
}

@test "promtool accepts the metrics of every verdict" {
    needs_command promtool
    local name
    for name in healthy pending-no-details conf-node-removed job-directories-missing unknown; do
        use_state 22.05 "${name/unknown/healthy}"
        [[ $name != unknown ]] || rm "$STATE/../slurm.conf"
        run slurm-statecheck --prometheus "$METRICS" --conf "$STATE/../slurm.conf" "$STATE"
        promtool check metrics <"$METRICS"
        assert_equal "$(cut -d' ' -f1 "$METRICS" | grep -v '#' | sort | uniq -d)" ""
    done
}

@test "promtool accepts the rules, and they fire when they should" {
    needs_command promtool
    promtool check rules "$SOURCE_DIR/contrib/prometheus/slurm-statecheck.rules.yml"
    promtool test rules "$SOURCE_DIR/tests/ops/rules-test.yml"
}

@test "every metric that the rules use is written" {
    use_state 22.05
    slurm-statecheck --prometheus "$METRICS" "$STATE"
    local metric
    while read -r metric; do
        grep -q "^$metric " "$METRICS"
    done < <(grep -o 'slurm_statecheck_[a-z_]*' "$SOURCE_DIR/contrib/prometheus/slurm-statecheck.rules.yml")
}
