#!/usr/bin/env bats
# When the health check speaks, and the snapshots that it keeps.

load helpers

setup() {
    use_state 22.05
    MEMORY=$BATS_TEST_TMPDIR/lib/watch.json
    SNAPSHOTS=$BATS_TEST_TMPDIR/snapshots
}

watch() {
    run slurm-statecheck watch --memory "$MEMORY" --snapshot-dir "$SNAPSHOTS" "$@" "$STATE"
}

# pass_time SECONDS: as if it had last spoken that much earlier.
pass_time() {
    local earlier
    earlier=$(jq --compact-output ".spoke -= $1" "$MEMORY")
    echo "$earlier" >"$MEMORY"
}

# resave SECOND: as if slurmctld had saved again.
resave() {
    poke 30 "\\x$1"
}

count_snapshots() {
    find "$SNAPSHOTS" -mindepth 1 -maxdepth 1 | wc -l
}

@test "it is silent, speaks once for each change, and once on recovery" {
    watch
    assert_status 0
    assert_silent
    use_damage invalid-job-state
    watch
    assert_status 2
    assert_output_has "Changed: the saved state is critical (job-field-invalid), and was ok"
    watch
    assert_status 2
    assert_silent
    use_damage no-partition
    watch
    assert_output_has "was critical with other findings"
    use_healthy_jobs
    watch
    assert_status 0
    assert_output_has "Recovered"
    watch
    assert_silent
}

@test "a new save with the same finding is no news" {
    use_damage invalid-job-state
    watch
    resave 01
    watch
    assert_silent
}

@test "critical and unknown are repeated daily, and a warning is not" {
    local spoil
    for spoil in "use_damage invalid-job-state" "rm -r $STATE"; do
        $spoil
        watch
        pass_time $((23 * 3600))
        watch
        assert_silent
        pass_time 3600
        watch
        assert_output_has "Reminder"
        watch
        assert_silent
    done
    use_state 22.05
    rm "$STATE/job_state"
    watch
    assert_status 1
    pass_time $((48 * 3600))
    watch
    assert_silent
}

@test "a clock that is set back does not silence the reminder" {
    use_damage invalid-job-state
    watch
    pass_time -1000000
    watch
    assert_output_has "Reminder"
}

@test "an ignored finding is no news" {
    use_damage invalid-job-state
    watch --ignore job-field-invalid
    assert_status 0
    assert_silent
}

@test "a spoiled or unusable memory hides no finding, and no other file is overwritten" {
    use_damage invalid-job-state
    watch
    echo '{"verdict": [' >"$MEMORY"
    watch
    assert_output_has "Changed"
    echo precious >"$MEMORY"
    watch
    assert_status 2
    assert_output_has "is not the health check's memory file"
    assert_output_has "Changed"
    assert_equal "$(<"$MEMORY")" precious
}

@test "metrics are written even when it is silent" {
    watch --prometheus "$BATS_TEST_TMPDIR/out.prom"
    assert_silent
    grep -qx 'slurm_statecheck_jobs 18' "$BATS_TEST_TMPDIR/out.prom"
}

@test "a snapshot is private, holds no key or core, and passes the check, in every release" {
    local release snapshot
    for release in $(corpus_releases); do
        use_state "$release"
        touch "$STATE"/{jwt_hs256.key,core.1234}
        rm -rf "$SNAPSHOTS" "${MEMORY%/*}"
        watch --snapshots 1
        assert_silent
        snapshot=$(echo "$SNAPSHOTS"/snapshot-*)
        assert_equal "$(find "$SNAPSHOTS" -perm /077 -o -name '*.*')" ""
        cmp "$STATE/job_state" "$snapshot/job_state"
        cmp "$STATE/node_state" "$snapshot/node_state"
        slurm-statecheck "$snapshot"
    done
}

@test "only the newest snapshots are kept, and one save is copied once" {
    local second
    for second in 01 02 03 03; do
        resave "$second"
        watch --snapshots 2
        assert_silent
    done
    assert_equal "$(count_snapshots)" 2
    run find "$SNAPSHOTS" -name job_state -exec od -An -tx1 -j30 -N1 {} ';'
    assert_equal "$(sort <<<"$output" | xargs)" "02 03"
}

@test "a damaged state is never kept, and displaces no good one" {
    watch --snapshots 1
    use_damage invalid-job-state
    watch --snapshots 1
    use_damage pending-no-details
    watch --snapshots 1
    assert_status 1
    assert_output_has "the copy has a finding, job-details-missing"
    assert_equal "$(count_snapshots)" 1
    cmp "$CORPUS/22.05/basic/state/job_state" "$SNAPSHOTS"/snapshot-*/job_state
}

@test "a failure to take snapshots is told once, and so is its end" {
    mkdir -m 777 "$SNAPSHOTS"
    watch --snapshots 1
    assert_output_has "every user may write to $SNAPSHOTS"
    watch --snapshots 1
    assert_silent
    chmod 700 "$SNAPSHOTS"
    watch --snapshots 1
    assert_output_has "being taken again"
}

@test "a link in the state is not followed, and a killed run's draft is cleared away" {
    mkdir -p "$SNAPSHOTS/.draft"
    touch "$SNAPSHOTS/.draft/job_state"
    mv "$STATE/clustername" "$BATS_TEST_TMPDIR"
    ln -s "$BATS_TEST_TMPDIR/clustername" "$STATE"
    watch --snapshots 1
    assert_output_has "clustername is a symbolic link"
    assert_equal "$(count_snapshots)" 0
}

@test "diff with one state compares it with the latest snapshot" {
    run slurm-statecheck diff --snapshot-dir "$SNAPSHOTS" "$STATE"
    assert_status 3
    assert_output_has "there is no snapshot"
    resave 01
    watch --snapshots 5
    resave 02
    spoil 15 priority '\x00\x00\x00\x07'
    watch --snapshots 5
    run slurm-statecheck diff --snapshot-dir "$SNAPSHOTS" "$STATE"
    assert_status 0
    use_healthy_jobs
    run slurm-statecheck diff --json --snapshot-dir "$SNAPSHOTS" "$STATE"
    assert_status 1
    assert_json '[.changes[] | .job_id, .fields[].from]' '[15,7]'
}
