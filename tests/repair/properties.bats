#!/usr/bin/env bats
# What must hold of every repair, on states with seeded random faults. REPAIR_SEEDS tries more.

load helpers

# Findings that no repair can cure without ending a job that its admin may yet save.
BEYOND_REPAIR='["job-directory-missing", "job-protocol-too-old", "job-script-unusable"]'

assert_properties() {
    cp -a "$STATE" "$OUT.damaged"
    slurm-statecheck repair --in-place "$STATE" >/dev/null || (($? == 2))
    settle
    run slurm-statecheck --json "$STATE"
    assert_json "[.findings[] | select(.severity != \"warning\" and .severity != \"note\").code] - $BEYOND_REPAIR" '[]'

    repair_to_out
    assert_same_tree "$STATE" "$OUT"

    [[ ! -e $STATE.repairs ]] || slurm-statecheck undo "$STATE" >/dev/null
    assert_same_tree "$OUT.damaged" "$STATE"
    rm -r "$OUT.damaged"
}

@test "a repaired state is never critical, repairing twice equals once, and undo restores the bytes" {
    local release round seed=${REPAIR_FIRST_SEED:-0}
    for ((round = 0; round < ${REPAIR_SEEDS:-2}; round++)); do
        for release in $(corpus_releases); do
            echo "$release, seed $((++seed))"
            use_state "$release"
            ((seed % 2)) || remove_old_copies
            edit_job --seed "$seed"
            settle
            assert_properties
        done
    done
}
