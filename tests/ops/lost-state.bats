#!/usr/bin/env bats
# State that is gone as a whole, and paths that hold no state, on copies of real states.

load helpers

setup() {
    use_state 22.05
    SNAPSHOTS=$BATS_TEST_TMPDIR/snapshots
    HISTORY=(--memory "$BATS_TEST_TMPDIR/watch.json" --snapshot-dir "$SNAPSHOTS")
}

check() {
    run slurm-statecheck --json "${HISTORY[@]}" "$STATE"
}

watch() {
    run slurm-statecheck watch "${HISTORY[@]}" "$@" "$STATE"
}

empty_the_state() {
    find "$STATE" -mindepth 1 -delete
}

# set_header SAVED NEXT-JOB-ID: they follow a 21-byte string and the version.
set_header() {
    poke 23 "$(printf '%016x%08x' "$1" "$2" | sed 's/../\\x&/g')"
}

@test "an empty directory with no history is a first start, and the headline says so" {
    empty_the_state
    mkdir "$STATE/lost+found"
    touch "$STATE/jwt_hs256.key"
    run slurm-statecheck "${HISTORY[@]}" "$STATE"
    assert_status 0
    assert_output_has "would find no jobs"
}

@test "the health check's memory alone, or a snapshot alone, shows that the state vanished" {
    watch --snapshots 1
    empty_the_state
    run slurm-statecheck --json --memory "$BATS_TEST_TMPDIR/watch.json" "$STATE"
    assert_findings state-vanished:null:loses-jobs
    run slurm-statecheck --json --snapshot-dir "$SNAPSHOTS" "$STATE"
    assert_findings state-vanished:null:loses-jobs
}

@test "the memory of one directory says nothing about another" {
    watch
    mkdir "$BATS_TEST_TMPDIR/other"
    STATE=$BATS_TEST_TMPDIR/other check
    assert_status 0
}

@test "a memory that is damaged is named as not checked" {
    watch
    echo '{' >"$BATS_TEST_TMPDIR/watch.json.last-save"
    empty_the_state
    check
    assert_json '.not_checked | any(test("had state before.*is damaged"))' true
}

@test "job_state gone beside other state files is a warning in every release" {
    local release
    for release in $(corpus_releases); do
        use_state "$release"
        rm -rf "$STATE"/job_state* "$STATE"/hash.*
        touch -d '-1 day' "$STATE"/*
        check
        assert_json '.findings | map(.code) | index("job-state-not-found") != null' true
    done
}

@test "a job id sequence that went back is critical until a fresh start is declared" {
    local saved
    saved=$(slurm-statecheck --json "$STATE" | jq .saved)
    set_header "$saved" 5000
    watch
    set_header $((saved + 60)) 100
    watch
    assert_status 2
    assert_output_has job-ids-went-back
    watch
    assert_status 2
    check
    eval "$(jq -r '.findings[0].remedy | capture("`(?<command>touch[^`]*)`").command' <<<"$output")"
    watch
    assert_status 0
    assert_output_has Recovered
}

@test "job ids that start again after MaxJobId are no loss" {
    local saved
    saved=$(slurm-statecheck --json "$STATE" | jq .saved)
    touch -d "@$((saved - 86400))" "$STATE/clustername"
    set_header "$saved" $((0x03ff0000 - 50))
    watch
    set_header $((saved + 300)) 100
    watch
    assert_status 0
    assert_silent
}

# shellcheck disable=SC2030 # no other test reads this $output
@test "a directory that plainly holds something else cannot be checked or repaired" {
    local path spool=$BATS_TEST_TMPDIR/slurmd
    mkdir -p "$spool"/{job00017,conf-cache}
    touch "$spool"/{cred_state,cred_state.old,hwloc_topo_whole.xml}
    for path in /etc "$spool" "$STATE/.."; do
        run slurm-statecheck "$path"
        assert_status 3
        assert_output_has "is not a state directory"
        run slurm-statecheck repair "$path"
        assert_status 3
    done
}

# run_remedy: runs the repair command of the last report, which must stand on one line.
run_remedy() {
    # shellcheck disable=SC2016,SC2031 # the backticks are text, and the caller has set $output
    run eval "$(grep -oP '`\Kslurm-statecheck repair[^`]*(?=`)' <<<"$output" | head -n 1)"
}

@test "a remedy's command works as printed after --target, --conf and a path" {
    use_state 22.05 completing-no-resources
    mv "${STATE%/*}" "$BATS_TEST_TMPDIR/it's here"
    cd "$BATS_TEST_TMPDIR/it's here"
    run slurm-statecheck --target 22.05.8 --conf "$PWD/slurm.conf" "$PWD/state"
    assert_output_has "--target 22.05.8"
    run_remedy
    assert_status 0
    assert_output_has job-resources-missing
    use_state 22.05 conf-node-removed
    run slurm-statecheck --gate=strict --conf "$STATE/../slurm.conf" --ignore clock-skew "$STATE"
    assert_output_has "repair --conf $STATE/../slurm.conf --ignore clock-skew $STATE"
}
