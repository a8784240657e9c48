#!/usr/bin/env bats
# Each cause from a real crash, what handlers hide, and what is no crash.

load jobs

setup_file() {
    analyze_cluster_start KillWait=2
    # The controller looks at time limits twice a minute, so the last test's job starts now.
    LATE_JOB=$(as_user alice sbatch --parsable --time=5 --output=late --wrap='srun crash linger')
    export LATE_JOB
    wait_until 60 test -s "$CLUSTER/work/late"
    wait_until 60 scontrol update job "$LATE_JOB" EndTime=now+2
}

setup() {
    capture_setup
    needs_bpf
}

# crashes MODE CAUSE STACK
crashes() {
    step crash "$1"
    assert_crash '[.layer, .cause]' "[\"bpf\",\"$2\"]"
    assert_crash '[.evidence, .advice, .signature, .cpu_model] | map(length > 0) | all' true
    assert_stack "$3"
    assert_reported ": $2, "
}

# start_lingering MODE [SRUN-OPTION...]: starts it in the background, and leaves its pid in $pid.
start_lingering() {
    as_alice srun "${@:2}" crash "$1" >"$WORK/pid" 2>"$WORK/out" 3>&- &
    launcher=$!
    wait_until 60 test -s "$WORK/pid"
    pid=$(<"$WORK/pid")
}

finish_lingering() {
    wait "$launcher" || true
    report=$(<"$WORK/out")
    echo "$report"
    load_records "$(newest_job)"
}

@test "null-pointer, with file, line, inlined frame, build id and offset" {
    crashes null null-pointer 'store write_to null main *_start'
    assert_crash '[.signal, .si_code, .fault_address]' '["SIGSEGV","SEGV_MAPERR","0x8"]'
    assert_crash '.frames[0:2] | map([.line, .inlined])' \
        "[[$(marked_line crash.c FAULT),true],[$(marked_line crash.c 'INLINED CALL'),false]]"
    assert_crash '.frames[0] | [.file, .module]' "[\"$SAMPLES/crash.c\",\"$CLUSTER/bin/crash\"]"
    assert_crash '.modules[0].build_id' "$(readelf -n "$CLUSTER/bin/crash" | grep -oP 'ID: \K\w+')"
    assert_equal "$(addr2line -e "$CLUSTER/bin/crash" "$(jq -r '.crashes[0].frames[0].offset' <<<"$output")")" \
        "$SAMPLES/crash.c:$(marked_line crash.c FAULT)"
}

@test "invalid-address" {
    crashes wild invalid-address 'store write_to wild main *'
    assert_crash .fault_address 0x123456789000
    crashes runaway_index invalid-address 'runaway_index main *'
}

@test "protection-fault" {
    crashes constant protection-fault 'store write_to constant main *'
    assert_reported "read-only memory of $CLUSTER/bin/crash"
}

@test "stack-overflow, by recursion, in a thread, by one large frame and under a handler" {
    crashes recursion stack-overflow '*ping pong ping*'
    crashes thread_recursion stack-overflow '*ping pong ping*'
    assert_reported OMP_STACKSIZE
    crashes large_frame stack-overflow 'large_frame main *'
    crashes thread_large_frame stack-overflow 'large_frame large_frame_thread *'
    crashes handled_recursion stack-overflow 'p?ng p?ng*'
}

@test "call-into-unmapped" {
    crashes null_call call-into-unmapped '? null_call main *'
}

@test "heap-corruption, also under a handler of SIGABRT" {
    crashes double_free heap-corruption '*abort *double_free main *'
    assert_crash .message "free(): double free detected in tcache 2"
    crashes handled_abort heap-corruption '*abort *double_free main *'
    refute_output_has raise_again
}

@test "assertion" {
    crashes assertion assertion '*assertion main *'
    assert_reported "Assertion \`zero == 1' failed."
}

@test "uncaught-exception, with names demangled" {
    needs_command c++
    build c++ throw.cc throw
    step throw
    assert_crash '[.cause, .frames[.culprit_frame].function]' \
        '["uncaught-exception","mesh::Grid<double>::at(int) const"]'
}

@test "abort, by the program and by the stack protector" {
    crashes give_up abort '*abort give_up main *'
    crashes smash abort '*smash*'
    assert_reported "stack smashing detected"
}

@test "illegal-instruction" {
    crashes illegal illegal-instruction 'illegal main *'
}

@test "arithmetic" {
    [[ $(uname -m) == x86_64 ]] || skip "this processor divides by zero without a signal"
    crashes divide arithmetic 'divide main *'
    assert_crash .si_code FPE_INTDIV
}

@test "bus-error" {
    crashes shortened_file bus-error 'store write_to shortened_file main *'
    assert_reported "a part of $WORK/shortened"
}

@test "out-of-memory, when the null from a failed malloc is used" {
    step prlimit --as=$((64 << 20)) crash unchecked_malloc
    assert_crash '[.cause, .limits.address_space]' "[\"out-of-memory\",$((64 << 20))]"
}

@test "killed, and by whom" {
    start_lingering linger
    as_user alice bash -c "kill -KILL $pid"
    finish_lingering
    assert_crash '[.cause, .signal, .sender.name, .sender.user_id]' \
        "[\"killed\",\"SIGKILL\",\"bash\",$(id -u alice)]"
}

@test "the fault is found behind a handler that raises it again, aborts or exits" {
    local mode
    for mode in 'raises null null' 'aborts "SIGABRT" null' 'exits null 174'; do
        read -r mode signal exit_code <<<"$mode"
        crashes "handler_$mode" invalid-address 'store write_to wild main *'
        assert_crash '[.signal, .si_code, .fault_address, .final_signal, .exit_code]' \
            "[\"SIGSEGV\",\"SEGV_MAPERR\",\"0x123456789000\",$signal,$exit_code]"
    done
}

@test "an abort whose handler hangs is recorded when the job is cancelled" {
    start_lingering handler_hangs --job-name=hung
    scancel --name=hung
    finish_lingering
    assert_crash '[.cause, .signal, .message]' \
        '["heap-corruption","SIGABRT","free(): double free detected in tcache 2"]'
    assert_stack '*abort *double_free *main *'
}

@test "a fault that was survived is not blamed for a later crash" {
    crashes survive_and_assert assertion '*assertion *main *'
}

@test "a static program and one built by clang are unwound too" {
    needs_command clang
    build cc crash.c static -pthread -static
    step static double_free
    assert_crash '[.cause, .frames[.culprit_frame].function]' '["heap-corruption","double_free"]'
    build clang crash.c clang-built -pthread -w
    step clang-built null
    assert_crash '.frames[0].line' "$(marked_line crash.c FAULT)"
}

@test "one bug has one signature on every node and in every run, and another bug another" {
    script 'for mode in null null recursion; do srun crash $mode; done; crash handled_recursion
        crash wild; true' --nodes=2
    assert_json '.crashes | group_by(.signature) | map([.[0].cause, length]) | sort' \
        '[["invalid-address",1],["null-pointer",4],["stack-overflow",3]]'
}

@test "like ranks are folded, and --crashlog=full adds the rest" {
    step --nodes=1 --ntasks=4 crash null
    assert_reported "crash crashed, ranks 0-3 on cn"
    assert_equal "$(grep -c '#0 store' <<<"$report")" 1
    [[ $report != *_start* ]]
    step --crashlog=full crash null
    assert_reported _start
    assert_reported "peak resident"
}

@test "no crash: a survived fault, an error exit, or SIGPIPE" {
    script 'crash survive; crash survive_and_fail; yes | head -1; srun crash survive_and_fail
        srun bash -c "kill -PIPE \$\$"; exit 1'
    assert_json .crashes '[]'
    assert_reported "killed, SIGPIPE"
    [[ $report != *crashed* ]]
}

@test "no crash: scancel" {
    start_lingering linger --job-name=doomed
    scancel --name=doomed
    finish_lingering
    assert_no_crash
}

@test "no crash: the ranks that are killed because another failed" {
    step --nodes=2 --ntasks=4 --kill-on-bad-exit \
        bash -c '((SLURM_PROCID == 1)) && exec crash null; exec crash linger'
    assert_crash '[.rank, .cause]' '[1,"null-pointer"]'
}

@test "no crash: a time limit" {
    load_records "$LATE_JOB"
    report=$(<"$CLUSTER/work/late")
    assert_reported "DUE TO TIME LIMIT"
    assert_json .crashes '[]'
    [[ $report != *crashed* ]]
}
