#!/usr/bin/env bats
# What the gate decides, on copies of real states, and what the drop-in makes of it.

load helpers

gate() {
    run slurm-statecheck --gate "$@" --conf "$STATE/../slurm.conf" "$STATE"
}

assert_goes_on() {
    assert_status 0
    assert_output_has "Gate: The start goes on: $1"
}

@test "a start that would crash, be refused or drop records is stopped" {
    use_state 20.02 completing-no-resources
    gate
    assert_status 2
    assert_output_has "STOPPED: slurmctld 20.02 would crash (job-resources-missing)"
    assert_output_has "slurm-statecheck repair --in-place --conf $STATE/../slurm.conf $STATE"
    refute_output_has "a standby takes over"
    use_state 22.05 job-state-cut
    gate
    assert_status 2
    use_state 22.05 job-state-and-old-missing
    gate
    assert_status 2
    assert_output_has "would lose jobs"
}

@test "a healthy state and a warning let the start go on, even when strict" {
    use_state 22.05
    gate --gate=strict
    assert_goes_on "no job is at risk"
    rm "$STATE/job_state"
    gate --gate=strict
    assert_output_has "WARNING"
    assert_goes_on "no job is at risk"
}

@test "jobs killed by a removed node stop only the strict gate" {
    use_state 22.05 conf-node-removed
    gate
    assert_output_has "CRITICAL"
    assert_goes_on "slurmctld will run"
    gate --gate=strict
    assert_status 2
}

@test "a release newer than the tool lets the start go on" {
    use_state 26.05
    poke 21 '\x70'
    gate --gate=strict
    assert_status 0
    use_state 22.05 running-no-details # which a later release may well survive
    gate --gate=strict --target 99.05.1
    assert_status 0
}

@test "damage stops even a slurmctld that is newer than the tool, and repair removes it" {
    use_state 22.05 job-state-cut
    gate --target 99.05.1
    assert_status 2
    assert_output_has "slurmctld would refuse to start, or exit (job-record-unreadable)"
    slurm-statecheck repair --in-place --controllers-stopped --target 99.05.1 "$STATE"
    gate --gate=strict --target 99.05.1
    assert_status 0
}

@test "bad usage and a missing path let the start go on, and say that nothing was checked" {
    local words
    for words in '--nonsense --gate' '--gate=harsh' '--gate a b' '--gate --timeout=0' '--gate --conf' \
        '--ga --ignore=nonsense' '--gate --json --monitoring'; do
        # shellcheck disable=SC2086 # the words are to be split
        run slurm-statecheck $words
        assert_goes_on "the gate's command line is wrong"
    done
    run slurm-statecheck --gate "$BATS_TEST_TMPDIR/absent"
    assert_goes_on "the check could not be made"
}

@test "the decision stands when the output or the metrics cannot be written" {
    use_state 22.05
    run sh -c '"$@" >/dev/full' - slurm-statecheck --gate --prometheus "$STATE/absent/file" "$STATE"
    assert_status 0
    use_state 22.05 job-state-cut
    run sh -c '"$@" >/dev/full' - slurm-statecheck --gate "$STATE"
    assert_status 2
}

@test "with --json, stdout is one document" {
    use_state 22.05 job-state-cut
    run sh -c '"$@" 2>/dev/null' - slurm-statecheck --gate --json "$STATE"
    assert_status 2
    assert_json .verdict critical
}

@test "the token accepts one loss in one save, and no other" {
    use_state 22.05 job-state-cut
    gate
    export "${lines[-1]##* }"
    gate
    assert_goes_on "SLURM_STATECHECK_ACCEPT accepts"
    use_state 22.05 job-state-hole
    gate
    assert_status 2
    use_state 22.05 job-state-cut
    poke 30 '\x01' # the time of the save
    gate
    assert_status 2
}

@test "the drop-in fails for the gate's stop, and passes options on" {
    use_state 22.05 job-state-cut
    SLURM_STATECHECK_GATE_OPTIONS=$STATE run sh -c "$(pre_start_script)"
    assert_status 1
    assert_output_has STOPPED
}

@test "the drop-in passes when the gate is absent, crashes or never returns" {
    local script fault gate=$BATS_TEST_TMPDIR/slurm-statecheck
    script=$(pre_start_script "$BATS_TEST_TMPDIR" | sed 's/ 45 / 1 /')
    run sh -c "$script"
    assert_status 0
    assert_output_has "No such file"
    for fault in 'ulimit -c 0; kill -SEGV $$' 'exit 3' 'exec sleep 600'; do
        printf '#!/bin/sh\necho ran\n%s\n' "$fault" | install /dev/stdin "$gate"
        run sh -c "$script"
        assert_status 0
        assert_output_has ran
    done
}
