#!/usr/bin/env bats
# Where the kernel's own cores are, or why there are none, under this machine's core_pattern.

load jobs

setup_file() {
    analyze_cluster_start
}

setup() {
    capture_setup
    needs_core_files
    export CORE_LIMIT=unlimited
}

@test "with only an exit status and cores off, the user is told why there is none" {
    crashlog_configure capture=exit
    CORE_LIMIT=0 step crash null
    assert_crash '[.layer, .signal, .rank, .core.status]' '["exit","SIGSEGV",0,"none"]'
    assert_reported "core: none: the core size limit is 0"
    assert_reported "ulimit -c unlimited"
    assert_reported "Details: slurm-crashlog info $JOB"
}

@test "with only an exit status and cores on, the core is found and gives the backtrace" {
    crashlog_configure capture=exit
    step crash null
    local cores=("$WORK"/*)
    assert_crash '[.layer, .core.status, .core.path]' "[\"exit\",\"present\",\"${cores[0]}\"]"
    assert_crash '[.cause, .si_code, .fault_address]' '["null-pointer","SEGV_MAPERR","0x8"]'
    assert_stack 'store write_to null main *'
    assert_reported "core: ${cores[0]} ("
}

@test "a core's backtrace leaves out a handler that raised the signal again" {
    crashlog_configure capture=exit
    step crash handler_raises
    assert_crash .cause invalid-address
    assert_stack 'store write_to wild *main *'
}

@test "the core is where the process was when it crashed" {
    needs_bpf
    script 'mkdir "deeper down" && cd "deeper down" && crash null; true'
    local cores=("$WORK/deeper down"/*)
    assert_crash '[.core.status, .core.path]' "[\"present\",\"${cores[0]}\"]"
}

@test "a core that the limit cut short is truncated" {
    CORE_LIMIT=65536 step crash null
    assert_crash .core.status truncated
    assert_reported "the core size limit is 64.0 KiB"
}

@test "a core whose name a later crash took is overwritten" {
    needs_bpf
    [[ $(</proc/sys/kernel/core_pattern) != *%* && $(</proc/sys/kernel/core_uses_pid) == 0 ]] || skip "cores' names differ"
    script 'crash null; crash wild; true'
    assert_json '.crashes | sort_by(.time_us) | map(.core.status)' '["overwritten","present"]'
}

@test "a directory that the user cannot write to is named as the reason" {
    step --chdir=/usr crash null
    assert_crash .core.status none
    assert_reported "in /usr: Permission denied"
}

@test "a non-dumpable process leaves no core, and nothing of its memory" {
    needs_bpf
    step crash secret
    assert_crash '[.signal, .message, .frames, .core.status]' '["SIGABRT",null,[],"none"]'
    assert_reported "not dumpable"
}
