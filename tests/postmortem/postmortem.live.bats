#!/usr/bin/env bats
# From the core or the log of a real slurmctld to the job, and to the next command.

load helpers

setup_file() {
    queue_keep
    spoil_job 2
    crash_controller
    cp -a "$CLUSTER/log" "$CLUSTER/crashed"
}

setup() {
    queue_restore
    cp -a "$CLUSTER"/crashed/{core*,slurmctld.log} "$CLUSTER/log"
    CORE=$(echo "$CLUSTER"/log/core*)
    touch "$CORE" "$CLUSTER/log/slurmctld.log"
    cd "$BATS_TEST_TMPDIR" || return
}

postmortem() {
    run slurm-statecheck postmortem --json "${PATIENCE[@]}" "$@"
}

# fail_to_start: leaves the log of a real start that ends with a fatal error.
fail_to_start() {
    rm "$CORE"
    run timeout 60 slurmctld -D
    assert_status 1
}

@test "the core is found, and names the job and the step beside a healthy state" {
    postmortem
    assert_status 0
    assert_json '.crash | [.signal, .job_ids, .step, .job.user, .core]' "[11,[2],\"extern\",\"alice\",\"$CORE\"]"
    assert_json '.crash.frames | any(.function == "delete_step_records" or .function == "post_job_step")' true
    assert_json '.crash | [.explained_by, .next_start, .next_command]' '[null,"passes","systemctl start slurmctld"]'
    assert_json 'keys - ["crash"]' "$(slurm-statecheck --json | jq --compact-output keys)"
}

@test "with the fault still there, the finding and a rehearsal are tied to the crash" {
    spoil_job 2
    postmortem
    assert_status 2
    assert_json '.crash.explained_by == first(.findings[] | select(.job_id == 2)).code' true
    assert_json '.crash | [.next_start, .next_command]' \
        "[\"fails-alike\",\"slurm-statecheck repair --rehearse --in-place --conf $SLURM_CONF\"]"
    run slurm-statecheck postmortem --no-rehearsal
    assert_output_has "got signal 11"
    assert_output_has '2 "secret-name-2", user alice, RUNNING'
    assert_output_has "The fault is still in the state"
}

@test "a finding about another job is no explanation" {
    spoil_job 3
    postmortem --no-rehearsal
    assert_json '.crash | [.job_ids, .explained_by]' '[[2],null]'
}

@test "a job that was never saved is said to be that" {
    remove_record 2
    postmortem --no-rehearsal
    assert_json '.crash | [.job_ids, .certainty, .unsaved_job_id]' '[[],"not-saved",2]'
}

@test "the state of another cluster gives no job" {
    corpus_case "$(slurm_version | cut -d. -f1,2)" healthy other
    postmortem --core "$CORE" other/state
    assert_json '.crash | [.signal, .job_ids, .certainty, .rehearsal]' '[11,[],"unknown",null]'
}

@test "a cut core gives its signal and no job" {
    local size
    for size in $(($(stat --format=%s "$CORE") / 2)) 200000; do
        truncate --size="$size" "$CORE"
        postmortem --no-rehearsal --core "$CORE"
        assert_json '.crash | [.core_status, .signal, .job_ids]' '["cut",11,[]]'
    done
    truncate --size=3000 "$CORE"
    postmortem --no-rehearsal --core "$CORE"
    assert_json '.crash | [.core_status, .job_ids]' '["cut",[]]'
}

@test "a core of another build gives no job, and a moved program does" {
    cp "$SLURM_PREFIX/sbin/slurmctld" moved
    postmortem --no-rehearsal --slurmctld moved
    assert_json .crash.job_ids '[2]'
    printf '\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%20s' '' >other-id
    objcopy --update-section .note.gnu.build-id=other-id moved
    postmortem --no-rehearsal --slurmctld moved
    assert_json '.crash | [.core_status, .signal, .job_ids]' '["other-build",11,[]]'
}

@test "a signal from outside is blamed on no job" {
    rm "$CORE"
    controller_spawn_for_core
    wait_until 60 squeue
    daemon_stop slurmctld SEGV
    postmortem --no-rehearsal
    assert_json '.crash | [.signal, .job_ids]' '[11,[]]'
    assert_json '.crash.notes | any(contains("sent it the signal"))' true
}

@test "a core that another user has put there is passed over" {
    chown alice: "$CORE"
    postmortem --no-rehearsal
    assert_json '.crash | [.core, .job_ids]' '[null,[]]'
    assert_json '.crash.notes[0] | startswith("No core of slurmctld was found in")' true
}

@test "a file that is no core of slurmctld is refused with the reason" {
    postmortem --core "$SLURM_CONF"
    assert_status 3
    assert_output_has "is not a core file"
    postmortem --log missing
    assert_status 3
    assert_output_has "No such file"
    (ulimit -c unlimited && exec bash -c 'kill -SEGV $$') 2>/dev/null || true
    postmortem --core core*
    assert_status 3
    assert_output_has "bash, not of slurmctld"
    run slurm-statecheck "$CORE"
    assert_output_has "slurm-statecheck postmortem"
}

@test "with no core, a fatal line that names a file is enough" {
    truncate --size=-3 "$STATE/last_config_lite"
    cp -a "$STATE" before
    fail_to_start
    rm -r "$STATE" && cp -a before "$STATE"
    postmortem
    assert_status 2
    assert_json '.crash | [.signal, .file, .next_start]' '[null,"last_config_lite","fails-alike"]'
    assert_json '.crash.explained_by == first(.findings[] | select(.file == "last_config_lite")).code' true
    assert_json '.crash.next_command | contains("repair")' true
}

@test "a fatal line that names a key gives its line, and an older core is left aside" {
    cp "$CORE" old
    conf TopologyPlugin=topology/absent
    fail_to_start
    install --owner=slurm old "$CORE"
    touch --date=-1hour "$CORE"
    postmortem
    assert_status 2
    assert_json '.crash | [.core, .file, .line]' "[null,\"$SLURM_CONF\",$(wc -l <"$SLURM_CONF")]"
    assert_json '.crash.next_command | contains("repair")' false
}

@test "the bundle has the evidence, and no text of a user's" {
    spoil_job 2
    echo "[2026-01-01T00:00:00.000] error: secret-in-log" >>"$CLUSTER/log/slurmctld.log"
    postmortem --bundle ticket.tar.gz
    assert_status 2
    assert_output_has secret-in-log
    tar --extract --file ticket.tar.gz
    assert_equal "$(cd slurm-postmortem && echo *)" "crash.json findings.json jobs.json versions.json"
    assert_equal "$(grep -rlE 'secret|alice' slurm-postmortem)" ""
    assert_equal "$(jq --compact-output '[.signal, .job_ids, (.frames | length > 3)]' slurm-postmortem/crash.json)" '[11,[2],true]'
    assert_equal "$(jq --raw-output .slurmctld_of_core slurm-postmortem/versions.json)" "$(slurm_version)"
    assert_equal "$(jq --compact-output . slurm-postmortem/jobs.json)" \
        "$(slurm-statecheck dump --json --redact --jobs 2 | jq --compact-output .jobs)"
    postmortem --no-rehearsal --bundle ticket.tar.gz
    assert_status 3
    assert_output_has "exists already"
}
