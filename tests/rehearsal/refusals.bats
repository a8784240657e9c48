#!/usr/bin/env bats
# The plain check on the rows of refused-configurations.tsv, which real controllers refused.

load ../harness/common
load ../harness/corpus

@test "the plain check misses only the rows that are about no name and no syntax" {
    local name controller edit missed=()
    while IFS=$'\t' read -r name controller _ edit; do
        cd "$BATS_TEST_TMPDIR"
        corpus_case "${controller%.*}" healthy case
        cd case
        eval "$edit"
        slurm-statecheck --json --target "$controller" --conf slurm.conf state </dev/null |
            jq --exit-status 'any(.findings[]; .severity == "critical")' >/dev/null || missed+=("$name")
    done < <(tail -n +2 "$BATS_TEST_DIRNAME/refused-configurations.tsv")
    assert_equal "${missed[*]}" "topology-yaml-empty cpus-do-not-fit-cores controller-prolog-missing"
}
