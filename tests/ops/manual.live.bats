#!/usr/bin/env bats
# The commands of installing.md and runbook.md, as written, with the Debian packages, systemd, a
# journal and slurmdbd. The tests build on each other, in order. See `make check-packages`.

load machine
load ../data/profiles/database

setup_file() {
    machine_prepare
    dpkg --install "$PACKAGES"/*.deb
    CLUSTER_NODES=0 cluster_configure "NodeName=ctl NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000" \
        AccountingStorage{Type=accounting_storage/slurmdbd,Host=127.0.0.1} \
        PlugStackConfig=/etc/slurm/plugstack.conf
    mkdir -p /var/lib/prometheus/node-exporter "$CLUSTER/spool/ctl"
    ln -sf "$SLURM_CONF" /etc/slurm/slurm.conf
    # slurmd would otherwise find cgroup2, and ask a system bus for a scope.
    echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
    database_start
    manage add cluster test
    unset SLURM_CONF
    systemd_start
    systemctl start slurmctld slurmd
    wait_until 60 sh -c "sinfo --noheader --states=idle --format=%N | grep ctl"
}

teardown_file() {
    systemd_stop
}

setup() {
    unset SLURM_CONF
    STATE=$CLUSTER/state
    cd "$CLUSTER/work" || return
}

# commands_in PAGE [HEADING]: the page's commands, or those right under a heading that starts so.
commands_in() {
    awk -v heading="${2:-}" '/^#/ { sub(/^#+ /, ""); inside = index($0, heading) == 1 }
        (inside || heading == "") && sub(/^    /, "")' "$SOURCE_DIR/docs/$1"
}

# follow PAGE HEADING STATUS...: runs a section's commands, each of which must exit with its STATUS.
# A STATUS of - leaves the command out. All that they print is left in $output.
follow() {
    local commands command printed='' expected=("${@:3}") index=0
    mapfile -t commands < <(commands_in "$1" "$2")
    assert_equal "${#commands[@]} commands" "${#expected[@]} commands"
    for command in "${commands[@]}"; do
        if [[ ${expected[index]} != - ]]; then
            run bash -c "$command" <<<N
            ((status == expected[index])) || fail "$command: exit status $status" "$output"
            printed+=$output$'\n'
            echo "$command" >>"$CLUSTER/followed"
        fi
        index=$((index + 1))
    done
    output=$printed
}

is_saved() {
    slurm-statecheck dump | grep -q "$1"
}

# gate_said TEXT: the line that has it, among the last seven, which leaves `systemctl status` three of
# systemd's own. Only the system's manager tells journald a stream's unit; under a user's, the lines
# of a process that has already ended belong to no unit.
gate_said() {
    journalctl --identifier=sh --lines=7 --output=cat | grep -F "$1"
}

@test "installing: crashes are recorded" {
    follow installing.md "Recording crashes" 0 0 0 0
    run timeout 120 srun sh -c 'ulimit -c 0; kill -ABRT $$'
    wait_until 60 sh -c 'slurm-crashlog list | grep -q ABRT'
}

@test "installing: the gate lets a healthy restart go on" {
    submit --job-name=runner --wrap 'srun sleep 3600'
    submit --job-name=waiter --begin=now+1day --wrap true
    follow installing.md "The gate" 0 0 0
    systemctl restart slurmctld
    wait_until 60 gate_said "Gate: The start goes on"
    wait_until 60 squeue
    follow installing.md "Before a reconfigure" 0
}

@test "installing: the health check, its snapshots and monitoring" {
    wait_until 60 is_saved waiter
    follow installing.md "The health check" 0 0
    systemctl is-active slurm-statecheck.timer
    systemctl start slurm-statecheck.service
    systemctl stop slurm-statecheck.timer
    submit --job-name=latest --hold --wrap true
    wait_until 60 is_saved latest
    follow installing.md Snapshots 1
    assert_output_has '"latest"'
    follow installing.md Monitoring 0 0
    grep -qx 'slurm_statecheck_verdict 0' /var/lib/prometheus/node-exporter/slurm-statecheck.prom
}

@test "runbook: the gate stops a start on a damaged state, and the journal says what to do" {
    systemctl stop slurmctld
    dd if=/dev/zero of="$STATE/job_state" bs=1 count=512 conv=notrunc status=none \
        seek="$(record_of "$(job_named waiter)" .offset)"
    rm "$STATE/job_state.old" # so that the record must come from the snapshot
    cp "$STATE/job_state" damaged
    run systemctl start slurmctld
    assert_status 1
    follow runbook.md "If you have standbys" 0
    follow runbook.md 1. 2
    assert_output_has "slurm-statecheck repair --rehearse --in-place"
    wait_until 30 gate_said "Gate: To carry it out: slurm-statecheck repair --in-place"
    follow runbook.md "To ask for help" 2
    tar --extract --to-stdout --file ticket.tar.gz slurm-postmortem/findings.json | grep critical
    run systemctl start slurm-statecheck.service
    assert_status 1
}

@test "runbook: plan, repair, undo, and repair again" {
    follow runbook.md "To read the plan" 0
    assert_output_has waiter
    cmp damaged "$STATE/job_state"
    follow runbook.md "If it refuses" 0
    follow runbook.md "To take it back" 0
    cmp damaged "$STATE/job_state"
    follow runbook.md 2. 0
    grep -o 'scontrol release [0-9,]*' <<<"$output" >release
}

@test "runbook: the controller starts with every job, and none has run away" {
    follow runbook.md 3. 0
    wait_until 60 sinfo # as a person would be slower than the daemon
    follow runbook.md "See that it answers" 0 0
    assert_equal "$(squeue --noheader --sort=i --format=%j:%T | xargs)" "runner:RUNNING waiter:PENDING latest:PENDING"
    follow runbook.md "Release the held" 0 0 0
    assert_output_has waiter
    sh release
    assert_equal "$(squeue --noheader --name=waiter --format=%r | grep JobHeld)" ""
    follow runbook.md "Look for runaway" 0
    assert_output_has "No runaway jobs"
    systemctl start slurm-statecheck.service
}

@test "runbook: an accepted loss starts" {
    systemctl stop slurmctld
    rm "$STATE"/job_state{,.old}
    run systemctl start slurmctld
    assert_status 1
    wait_until 30 gate_said "job-state-missing)"
    wait_until 30 gate_said set-environment
    gate_said set-environment | grep -o 'systemctl set-environment .*' | sh
    systemctl start slurmctld
    wait_until 60 squeue
}

@test "with no log file, postmortem finds the fatal line in the journal" {
    systemctl stop slurmctld
    sed -i '/^SlurmctldLogFile/d' "$CLUSTER/slurm.conf"
    truncate --size=-3 "$STATE/last_config_lite"
    rm /etc/systemd/system/slurmctld.service.d/*gate*
    systemctl daemon-reload
    systemctl start slurmctld || true
    wait_until 60 sh -c 'journalctl --unit=slurmctld | grep "fatal: Incomplete last_config_lite"'
    run slurm-statecheck postmortem --json --no-rehearsal
    assert_json '.crash | [.log, .file]' '["journal","last_config_lite"]'
}

@test "every command of the two pages has been run, but those that built the packages" {
    assert_equal "$({ commands_in runbook.md && commands_in installing.md; } | grep -vxFf "$CLUSTER/followed")" \
        "$(commands_in installing.md Packages)"
}
