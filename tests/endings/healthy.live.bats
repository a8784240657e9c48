#!/usr/bin/env bats
# Healthy jobs leave no record and no line, whatever their children do.

load endings

setup_file() {
    endings_cluster_start
}

queue_is_empty() {
    [[ -z $(squeue --noheader) ]]
}

@test "fifty jobs and more, of many kinds" {
    capture_setup
    needs_mpi
    needs_command java
    install -m 644 "$SAMPLES/Healthy.java" "$CLUSTER/bin"
    local line count=0
    while IFS= read -r line; do
        [[ $line != '#'* && ($line != conda:* || -n ${HEALTHY_PREFIX:-}) ]] || continue
        [[ $line != conda:* ]] || line="PATH=$HEALTHY_PREFIX/bin:\$PATH; ${line#conda:}"
        count=$((count + 1))
        install -d -m 1777 "$WORK/$count"
        printf '#!/bin/bash\n%s\n' "$line" |
            as_user alice sbatch --quiet --chdir="$WORK/$count" --output=out --nodes=2 --ntasks=4
    done <"$BATS_TEST_DIRNAME/healthy-jobs"
    ((count >= 50))
    wait_until 200 queue_is_empty || fail "$(squeue)"
    wait_until 90 watchers_have_ended
    assert_equal "$(squeue --noheader --states=all --format='%i %T' | grep -v COMPLETED)" ""
    assert_equal "$(slurm-crashlog list --kind=all --noheader)" ""
    assert_equal "$(grep ^crashlog "$WORK"/*/out)" ""
}
