# The real systemd-coredump as the kernel's core handler.
load guest

setup_file() {
    install_servers
    systemd-machine-id-setup
    # systemd takes the usual ids for those of services, whose cores only root may fetch.
    CLUSTER_FIRST_UID=54100 CLUSTER_NODES=1 capture_cluster_start
    # What systemd itself would start, were it the first process.
    mkdir -p /run/systemd/journal /var/log/journal
    spawn journald /lib/systemd/systemd-journald
    spawn coredump systemd-socket-activate --seqpacket --accept --listen=/run/systemd/coredump \
        /lib/systemd/systemd-coredump
    wait_until 60 test -S /run/systemd/coredump -a -S /run/systemd/journal/socket
    journalctl --flush
    sysctl --quiet --load /usr/lib/sysctl.d/50-coredump.conf
}

setup() {
    capture_setup
}

teardown() {
    tail "$CLUSTER"/log/{coredump,journald}.out
}

# The job's user runs the command of $JOB's record, as it was printed.
assert_the_command_retrieves_the_core() {
    local command
    assert_records 'map(.core.status)' '["piped"]'
    command=$(crashlog_list "$JOB" | jq --raw-output '.crashes[0].core.command')
    assert_output_has "$command"
    wait_until 60 coredumpctl info "$(cut -d' ' -f3 <<<"$command")"
    run as_user alice env --chdir="$WORK" sh -c "$command"
    assert_status 0
    run gdb -batch -ex backtrace "$CLUSTER/bin/victim" "$WORK"/core.*
    assert_output_has write_to_null
}

@test "the printed command retrieves the core" {
    job sh -c 'ulimit -c unlimited; srun victim segfault'
    assert_the_command_retrieves_the_core
}

@test "also for a process in a pid namespace, which has another pid there" {
    batch 'ulimit -c unlimited; unshare --user --map-current-user --pid --fork sh -c "victim segfault; true"'
    assert_the_command_retrieves_the_core
}

@test "Debian's pattern hides the core size limit, so there is a core even at a limit of 0" {
    job srun victim segfault
    assert_the_command_retrieves_the_core
}

@test "postmortem fetches the core of slurmctld" {
    daemon_stop slurmctld SEGV
    wait_until 120 coredumpctl info "$(daemon_pid slurmctld)"
    run slurm-statecheck postmortem --json --no-rehearsal
    assert_json '.crash | [.core, .core_status, .signal]' '["coredumpctl","read",11]'
    controller_start
}

@test "with the limit in the pattern, the record says that there is no core, and there is none" {
    pattern=$(</proc/sys/kernel/core_pattern)
    echo "${pattern/9223372036854775808/%c}" >/proc/sys/kernel/core_pattern
    job srun victim segfault
    assert_records 'map(.core.status)' '["none"]'
    pid=$(crashlog_list "$JOB" | jq '.crashes[0].pid')
    wait_until 60 coredumpctl info "$pid"
    run coredumpctl --json=short list "$pid"
    assert_json 'map(.corefile)' '["none"]'
}
