#!/usr/bin/env bats
# The tool against what the real controllers of every release saved, said and did.

load helpers

@test "every healthy state decodes to its last byte and raises no finding" {
    local profile
    for profile in "$CORPUS"/*/*/; do
        run slurm-statecheck --json "$profile/state"
        assert_status 0
        assert_json '[.release, .job_count, .findings]' \
            "[\"$(basename "${profile%/*/}")\",$(wc -l <"$profile/squeue.txt"),[]]"
    done
}

@test "the dump agrees with squeue" {
    local profile
    for profile in "$CORPUS"/*/*/; do
        diff <(awk -F'|' '{ print $2, $4, $7, $3, $6 }' "$profile/squeue.txt" | sort) \
            <(slurm-statecheck dump "$profile/state" | awk 'NR > 1 { print $1, $2, $3, $5, $7 }' | sort)
    done
}

@test "the dump agrees with scontrol on jobs" {
    local profile
    for profile in "$CORPUS"/*/*/; do
        run slurm-statecheck dump --json "$profile/state"
        assert_equal "$(jq --raw-output --rawfile shown "$profile/scontrol-jobs.txt" \
            --from-file "$BATS_TEST_DIRNAME/scontrol.jq" <<<"$output")" ""
    done
}

@test "the dump has every started step that scontrol lists, by id and name" {
    local profile
    for profile in "$CORPUS"/*/*/; do
        sed -E 's/^StepId=([^ ]+) .* Name=([^ ]+) .*/\L\1\E \2/; s/4294967294/batch/' "$profile/scontrol-steps.txt" |
            grep -v -e "^$" -e "(null)$" | sort >"$BATS_TEST_TMPDIR/listed"
        slurm-statecheck dump --json "$profile/state" | jq --raw-output \
            '.jobs[] | ((.job_id, .display_id) | "\(.).") + (.steps[] | "\(.step_id) \(.name)")' |
            sort >"$BATS_TEST_TMPDIR/dumped"
        assert_equal "$(comm -23 "$BATS_TEST_TMPDIR/listed" "$BATS_TEST_TMPDIR/dumped")" ""
    done
}

@test "a job with no resources is named, and no other, on every release" {
    local release name expected
    for release in $(corpus_releases); do
        for name in {completing,running-steps,running-batch,suspended,finished}-no-resources; do
            expected=job-resources-missing:$(corpus_spoiled_job "$release" "$name")
            [[ $name != finished-* ]] || expected=
            run slurm-statecheck --json "$CORPUS/$release/basic/damaged/$name.job_state"
            assert_json '[.findings[] | "\(.code):\(.job_id)"] | join(" ")' "$expected"
        done
    done
}

@test "the ticket's record is judged by the patch level, and by the worst when none is given" {
    local row release target expected
    for row in 20.11:20.11.5:2 20.11:20.11.6:1 20.11:20.11:2 23.02:23.02.6:1 23.02:23.02.7:2 \
        23.11:23.11.0:1 23.11:23.11.1:2 24.11:24.11.1:2 24.11:24.11.2:1 22.05:22.05:1 22.05:24.05:2; do
        IFS=: read -r release target expected <<<"$row"
        run slurm-statecheck --target "$target" "$CORPUS/$release/basic/damaged/completing-no-resources.job_state"
        assert_equal "$row $status" "$row $expected"
    done
}

@test "every measured outcome is predicted" {
    local release profile name controller allowed when gone changed status spoiled case=$BATS_TEST_TMPDIR/case
    while IFS='|' read -r release profile name controller allowed _ when gone changed _; do
        corpus_case "$release/$profile" "$name" "$case"
        status=0
        slurm-statecheck --json --target "$controller" --conf "$case/slurm.conf" "$case/state" \
            >"$case/report" || status=$?
        spoiled=$(corpus_spoiled_job "$release" "$name")
        # The duplicate took the id of the job before it, which harms both.
        [[ $name != duplicate-job-id ]] || spoiled+=,$((spoiled - 1))
        printf '{"name":"%s","status":%d,"allowed":"%s","when":"%s","gone":"%s","changed":"%s","spoiled":"%s"}\n%s\n' \
            "$release $name" "$status" "$allowed" "$when" "$gone" "$changed" "$spoiled" "$(<"$case/report")"
    done < <(tail -n +2 "$CORPUS/outcomes.tsv" | tr '\t' '|') >"$BATS_TEST_TMPDIR/results"
    assert_equal "$(grep -c '^{"name"' "$BATS_TEST_TMPDIR/results")" $(($(wc -l <"$CORPUS/outcomes.tsv") - 1))
    assert_equal "$(jq --slurp --raw-output --from-file "$BATS_TEST_DIRNAME/outcomes.jq" "$BATS_TEST_TMPDIR/results")" ""
}
