#!/usr/bin/env bats
# The spool, flush and prune.

load records

setup() {
    records_setup
}

@test "a record waits while the store is out of reach, and flush delivers it" {
    touch "$STORE"
    run put '{job_id: 1}'
    assert_status 1
    run slurm-crashlog flush
    assert_status 1
    assert_output_has "records are still waiting in $SPOOL"
    rm "$STORE"
    run slurm-crashlog flush
    assert_equal "$status $output" "0 Delivered 1 record."
    assert_equal "$(listed jobid)" 1.0
    run slurm-crashlog flush
    assert_equal "$status $output" "0 "
}

@test "a new store is closed to all but the readers' group" {
    put '{job_id: 1}'
    [[ $(stat --format='%a %G' "$STORE/v1") =~ ^(2?700\ .*|2750\ slurm-crashlog)$ ]]
}

@test "a delivery that is repeated, as after a power cut, doubles nothing" {
    put '{job_id: 1}'
    put '{job_id: 1}'
    assert_equal "$(listed jobid)" 1.0
}

@test "a damaged file in the spool holds up no other" {
    put '{job_id: 1, age: 100}, {job_id: 2}' --spool-only
    truncate --size=0 "$SPOOL"/*/1.1.*
    slurm-crashlog flush
    assert_equal "$(listed jobid)" 2.0
}

@test "one user cannot fill the spool for another" {
    run put '(range(1030) | {rank: .}), {job_id: 2, user_id: 64999}' --spool-only
    assert_output_has "no room for more records of uid $EUID"
    assert_equal "$(find "$SPOOL" -name '1.1.*' | wc -l) $(find "$SPOOL" -name '2.2.*' | wc -l)" "1024 1"
}

@test "a wide job is spread over directories" {
    put 'range(0; 2048; 16) | {rank: .}'
    assert_equal "$(find "$STORE" -name '*.json' -printf '%h\n' | sort | uniq -c | awk '{ print $1 }' | sort -u)" 16
    assert_equal "$(listed rank 1 | wc -w)" 128
}

@test "records that wait for another store stay, until --adopt" {
    STORE=$BATS_TEST_TMPDIR/old put '{job_id: 1}' --spool-only
    slurm-crashlog flush
    [[ ! -e $STORE ]]
    slurm-crashlog flush --adopt
    assert_equal "$(listed jobid)" 1.0
}

@test "flush gives up on a delivery that hangs" {
    put '{job_id: 1}' --spool-only
    run flock "$SPOOL"/queue-* slurm-crashlog flush --timeout=1
    assert_status 2
    assert_output_has "gave up after 1 s"
}

@test "many nodes deliver at once, and a reader never sees half a record" {
    put '{job_id: 1}'
    writers=()
    for node in 1 2 3 4; do
        SPOOL=$SPOOL$node put "range(100) | {job_id: 2, rank: ($node * 100 + .), stack: [range(30) | tostring]}" &
        writers+=($!)
    done
    until has_ended "${writers[3]}"; do
        slurm-crashlog summary >/dev/null 2>>"$BATS_TEST_TMPDIR/warnings"
    done
    for writer in "${writers[@]}"; do
        wait "$writer"
    done
    [[ ! -s $BATS_TEST_TMPDIR/warnings ]]
    assert_equal "$(listed rank 2 | wc -w)" 400
}

@test "prune removes by age, leaves no empty days, and a dry run removes nothing" {
    put '{job_id: 2, array_job_id: 1, array_task_id: 900, age: (100 * 86400)}, {job_id: 3, age: (10 * 86400)}'
    run slurm-crashlog prune --max-age=90days --dry-run
    assert_output_has "Would remove 1 record,"
    assert_equal "$(listed jobidraw 1,3)" "2.0 3.0"
    run slurm-crashlog prune --max-age=90days
    assert_output_has "Removed 1 record,"
    assert_equal "$(listed jobidraw 1,3)" 3.0
    assert_equal "$(ls -A "$STORE/v1")" "$(date -d "@$((NOW - 10 * 86400))" +%F)"
}

@test "prune removes the oldest until the rest fit" {
    put 'range(1; 6) | {job_id: ., age: (1000 - .)}'
    each=$(stat --format='%b %B %s' "$(file_of 1)" | awk '{ print ($1 * $2 > $3 ? $1 * $2 : $3) }')
    slurm-crashlog prune --max-size=$((2 * each))
    assert_equal "$(listed jobid)" "4.0 5.0"
}

@test "prune never removes a core, even one inside the store" {
    touch "$BATS_TEST_TMPDIR/core"
    put '{age: (100 * 86400), core: {status: "present", path: ($tmp + "/core")}}'
    inside=$(dirname "$(file_of 1)")/core.100
    touch "$inside"
    run slurm-crashlog prune --max-size=0 --max-age=1day
    assert_output_has "Removed 1 record,"
    [[ -e $inside && -e $BATS_TEST_TMPDIR/core ]]
}
