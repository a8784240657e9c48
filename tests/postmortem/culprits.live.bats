#!/usr/bin/env bats
# The search for culprits, with every rule ignored.

load helpers

setup_file() {
    queue_keep
}

setup() {
    queue_restore
}

search() {
    rehearse --find-culprits "$(no_rules)" "$@"
}

assert_culprits() {
    assert_status 2
    assert_json '.rehearsal | [.cause, .culprits, .culprit_files]' "[\"records\",$1,${2:-[]}]"
}

@test "the job that the crash points to is tried first, and progress is shown" {
    spoil_job 2
    run slurm-statecheck rehearse --find-culprits "${PATIENCE[@]}" "$(no_rules)"
    assert_status 2
    assert_output_has "Run with only job 2: slurmctld crashes."
    assert_output_has "Run without job 2: slurmctld passes."
    assert_output_has "Culprits: job 2. "
    assert_output_has "rehearsal-culprit"
}

@test "two independent culprits are both found" {
    spoil_job 1
    spoil_job 3
    search
    assert_culprits '[1,3]'
}

@test "of a pair that is harmful only together, one is named with its partner" {
    search --slurmctld "$(failing_slurmctld 'has waiter && has secret-name-1 && kill -SEGV $$')"
    assert_culprits '[4]'
    assert_json '.findings[] | select(.code == "rehearsal-culprit").message | contains("when job 1 is there")' true
}

@test "an array that makes it refuse is found" {
    search --slurmctld "$(failing_slurmctld 'has tasks && exit 1')"
    assert_culprits '[5]'
}

@test "a heterogeneous job that makes it hang is left out as a whole" {
    search --slurmctld "$(failing_slurmctld 'has component && exec sleep 1000')" --hang-after 4
    assert_json .rehearsal.outcome hangs
    assert_culprits '[6,7]'
}

@test "a fault in another file is found there" {
    truncate --size=-3 "$STATE/last_config_lite"
    search
    assert_culprits '[]' '["last_config_lite"]'
}

@test "a fault in the configuration is blamed on no record" {
    conf TopologyPlugin=topology/absent
    search
    assert_json '.rehearsal | [.cause, .culprits, .culprit_files]' '["not-state",[],[]]'
}

@test "a start that passes has no culprits" {
    search
    assert_status 0
    assert_json '.rehearsal | [.outcome, .cause, .culprits, .starts]' '["starts",null,[],3]'
}
