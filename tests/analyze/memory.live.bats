# Failed allocations, and processes whose libraries are many or were overwritten.
# shellcheck disable=SC2154 # jobs.bash sets $report

load jobs

setup_file() {
    CLUSTER_NODES=1 analyze_cluster_start
    build cc load.c load -ldl
    build cc library.c library.so -shared -fPIC -w
}

setup() {
    capture_setup
    needs_bpf
    cp "$CLUSTER/bin/library.so" "$WORK"
    chown alice "$WORK/library.so"
}

limited_python() {
    needs_command python3
    step prlimit --as=$((400 << 20)) /usr/bin/python3 -c "$1"
}

@test "under ulimit -v, an error after a large array was freed or kept is no crash" {
    limited_python 'import mmap; mmap.mmap(-1, 370 << 20).close(); open("absent")'
    assert_reported FileNotFoundError
    assert_no_crash
    limited_python 'import mmap, os; array = mmap.mmap(-1, 370 << 20); os._exit(1)'
    assert_no_crash
}

@test "under ulimit -v, one request far over the limit is out-of-memory, unless the program recovers" {
    limited_python 'bytearray(1 << 30)'
    assert_crash '[.cause, .exit_code]' '["out-of-memory",1]'
    assert_reported "asked for another 1.0 GiB"
    limited_python $'import mmap\ntry: bytearray(1 << 30)\nexcept MemoryError: mmap.mmap(-1, 1 << 27)\nopen("absent")'
    assert_reported FileNotFoundError
    assert_no_crash
}

@test "std::bad_alloc is out-of-memory, also when rethrown, and another exception is not" {
    needs_command c++
    build c++ allocate.cc allocate
    script 'allocate thrown; allocate rethrown; allocate caught; true'
    assert_json '.crashes | sort_by(.time_us) | map(.cause)' \
        '["out-of-memory","out-of-memory","uncaught-exception"]'
}

@test "Rust's failed allocation is out-of-memory" {
    needs_command rustc
    rustc -O -g -o "$CLUSTER/bin/fail" "$SAMPLES/fail.rs"
    step fail allocation
    assert_reported "memory allocation of"
    assert_crash .cause out-of-memory
}

@test "a library that cp overwrites is the cause, on the stack or not, and debug warns of it" {
    step load work "cp -p $CLUSTER/bin/library.so library.so 2>/dev/null; true" ./library.so
    assert_crash '[.cause, .frames[0].function, (.modules[] | select(.changed) | .path)]' \
        "[\"file-changed\",null,\"$WORK/library.so\"]"
    assert_reported "The file $WORK/library.so changed while the program was using it"
    run slurm-crashlog debug --dir "$CRASHLOG_DIR" --core="$CLUSTER/bin/load" --dry-run "$JOB"
    assert_output_has "warning: $WORK/library.so changed while the program ran"

    step load getpid "cp $CLUSTER/bin/library.so library.so" libm.so.6 ./library.so
    assert_crash .cause file-changed
}

@test "a library that was just built, or replaced with install, is not blamed" {
    script "cp library.so new.so; load free_twice true ./new.so
        load counter 'install new.so library.so' ./library.so; true"
    assert_json '.crashes | sort_by(.time_us) | map([.cause, any(.modules[]; .changed)])' \
        '[["heap-corruption",false],["call-into-unmapped",false]]'
}

@test "a crash in libc has its backtrace among 500 libraries with long paths, or 30,000 mappings" {
    local directory=$WORK/spack/opt/spack/linux-rocky8-zen3/gcc-12.2.0
    directory+=/$(printf 'a-package-with-a-long-name-%032d/' 1 2 3)lib
    mkdir -p "$directory"
    tee "$directory"/lib{1..500}.so <"$WORK/library.so" >/dev/null
    script "load free_twice true $directory/*.so
        DATA_MAPPINGS=30000 load free_twice true ./library.so; true"
    assert_json '.crashes | map([.message, .dropped])' \
        "[$(printf '["free(): double free detected in tcache 2",[]]\n%.0s' 1 2 | paste -sd,)]"
    assert_stack '*abort *free_twice main *_start'
}

@test "glibc's message is found as far from the end of its data as 64 KiB pages put it" {
    [[ $(uname -m) == x86_64 ]] || skip "the sample is for x86-64"
    build cc padded-libc.c libc-2.99.so -shared -fPIC
    step load give_up true "$CLUSTER/bin/libc-2.99.so"
    assert_crash .message "free(): invalid pointer"
}
