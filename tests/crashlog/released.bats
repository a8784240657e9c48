#!/usr/bin/env bats
# What users have stored with an earlier release must open whole.
#
# crash-store-v1.tar.xz was written by commit ca4d9dc's plugin on a real cluster. It holds a store, a
# spool with one waiting record, and what that commit's `list --json` and `summary --json` printed.

load records

setup() {
    records_setup
    tar --extract --xz --no-same-owner --strip-components=1 --directory="$BATS_TEST_TMPDIR" \
        --file="$BATS_TEST_DIRNAME/crash-store-v1.tar.xz"
    export TZ=UTC
}

# changed_members FILE FILTER: the paths of the values in FILE that stdin lacks or has otherwise.
# The filter removes those that depend on the host that reads the store.
changed_members() {
    jq --compact-output --slurpfile old "$1" \
        ". as \$new | [\$old[0] | $2 | tostream | select(length == 2) as [\$path, \$value]
            | select((\$new | getpath(\$path)) != \$value) | \$path]"
}

@test "every member of every record of store v1 is read as the release read it" {
    run slurm-crashlog list --json --starttime=2020-01-01
    assert_json '.crashes | length' 13
    assert_equal "$(changed_members "$BATS_TEST_TMPDIR/list.json" \
        'del(.crashes[] | .user, (.core | select(.path).status))' <<<"$output")" '[]'
    run slurm-crashlog summary --json --starttime=2020-01-01
    assert_equal "$(changed_members "$BATS_TEST_TMPDIR/summary.json" \
        'del(., .signatures[] | .core_bytes, .remote_core_bytes)' <<<"$output")" '[]'
}

@test "info finds each job of store v1, also a task of an array by its own id" {
    for job in 1 2 3 4_1 5 6+1 7 8 9 10; do
        run slurm-crashlog info --verbose "$job"
        assert_status 0
        assert_output_has "First failure"
        refute_output_has warning
    done
}

@test "a record that the release left in the spool is delivered, and new ones join the store" {
    run slurm-crashlog flush --adopt
    assert_equal "$status $output" "0 Delivered 1 record."
    put '{job_id: 100}'
    assert_equal "$(listed jobid,cause 11) $(listed jobid 100)" "11.0|null-pointer 100.0"
}
