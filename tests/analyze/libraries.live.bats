# Libraries that were unloaded, or that several threads were inside.
# shellcheck disable=SC2154 # jobs.bash sets $report

load jobs

setup_file() {
    CLUSTER_NODES=1 analyze_cluster_start
    build cc unload.c unload -ldl
    build cc library.c library.so -shared -fPIC -w
    build cc table.c libtable.so -shared -fPIC -w -pthread
    build cc threads.c threads -pthread -L"$CLUSTER/bin" -ltable -Wl,-rpath,"$CLUSTER/bin"
}

setup() {
    capture_setup
    needs_bpf
}

copy_libraries() {
    install -o alice "$CLUSTER/bin/library.so" "$WORK/earlier.so"
    install -o alice "$CLUSTER/bin/library.so" "$WORK/plugin.so"
}

@test "a call into an unloaded library names the last one at that address, and its function" {
    needs_unloads
    copy_libraries
    local plugin
    plugin=$(realpath "$WORK/plugin.so")
    step unload true ./earlier.so ./plugin.so
    assert_crash '[.cause, (.modules[0] | .path, .unloaded)]' "[\"call-into-unmapped\",\"$plugin\",true]"
    assert_stack 'work main *'
    assert_reported "It called code of $plugin"
}

@test "an unloaded library that was then deleted or rewritten is named, but not its function" {
    needs_unloads
    local command
    for command in 'rm plugin.so' "sleep 0.02; cp $CLUSTER/bin/libtable.so plugin.so"; do
        copy_libraries
        step unload "$command" ./plugin.so
        assert_stack '[?] main *'
        assert_reported "missing for plugin.so, because the file was deleted or replaced"
    done
}

@test "threads inside one library are shown, and all ends of their race have one signature" {
    script 'threads fault; threads abort; true'
    assert_json '.crashes | [(map(.cause) | sort), (map(.signature) | unique | length)]' '[["abort","null-pointer"],1]'
    assert_json '.crashes[0].threads | map(select(.in_library) | [.frames[0, 1].function])' \
        '[["table_insert","work"],["table_insert","work"],["table_insert","work"]]'
    assert_reported "3 other threads were inside libtable.so."
    assert_reported "Check whether libtable.so is thread-safe."
    [[ $report != *"unset pointer"* ]]
    run slurm-crashlog info --dir "$CRASHLOG_DIR" --verbose "$JOB"
    assert_output_has "3 other threads were inside libtable.so."
    assert_output_has "work at threads.c:"
}

@test "threads that wait for a library's lock, or that it started itself, are not blamed" {
    script 'threads locked; threads own; true'
    assert_json '.crashes | map([.concurrent_use.library, (.threads | length)])' '[[null,8],[null,8]]'
    [[ $report != *thread* || $report != *inside* ]]
}

@test "without BPF the other threads come from the core" {
    needs_core_files
    crashlog_configure capture=exit
    CORE_LIMIT=unlimited step prlimit --stack=$((256 << 10)) threads fault
    assert_crash '[.layer, .concurrent_use.other_threads]' '["exit",3]'
}
