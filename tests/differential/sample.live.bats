#!/usr/bin/env bats
# Verdicts and repairs against the real slurmctld. `make check-differential` tries many more.

load ../harness/corpus

compare() {
    run python3 -B "$BATS_TEST_DIRNAME/compare.py" "$@"
    assert_status 0
}

# Prints how the mutants came out, without repeats.
classes() {
    grep -v '^#' <<<"$output" | cut -f1 | sort -u | paste -sd,
}

@test "a seeded sample: no harm is missed, and repaired states do none" {
    compare --count 32
    [[ $(classes) =~ ^(caught,)?(false\ alarm,)?harmless(,not\ repeated)?(,own\ bug)?(,repair\ declined)?(,repaired)?$ ]]
}

@test "the judge sees a read past an array, a refusal and a killed job" {
    compare --mutant 'basic 5 resources.memory_used array=1' --mutant 'basic 5 kill_on_node_fail number=2' \
        --mutant 'basic 5 details.req_nodes text=cn[1-'
    assert_equal "$(classes)" caught,repaired
    assert_output_has "overrun at"
    assert_output_has "fatal at start"
    assert_output_has "5 RUNNING>"
}

@test "the judge sees a bit past a bitmap's end, and an array's lost tasks" {
    compare --mutant 'basic 5 resources.core_bitmap_used bitmap=1:0x1' --mutant 'basic 10 array.task_ids clear'
    assert_equal "$(classes)" caught,repaired
    assert_output_has "overrun at"
    assert_output_has "10 lost tasks"
}

@test "jobs of the release before are used after an upgrade, and do no harm" {
    local version earlier
    version=$("${SLURM_PREFIX:-/usr}/sbin/slurmctld" -V | grep -oE '[0-9]+\.[0-9]+' | head -1)
    earlier=$(corpus_releases | grep -B1 -xF "$version" | head -1)
    run python3 -B "$BATS_TEST_DIRNAME/upgrades.py" "$earlier" --match 'basic [5-9]$'
    assert_status 0
    assert_equal "$(classes)" survives
}
