# Frames whose files are hard to reach: in a container, deleted or stripped.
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
}

# info [VARIABLE=VALUE...]: as alice, for her last job.
info() {
    chmod -R o+rX "$CRASHLOG_DIR" # in place of the reader that a site installs
    run as_alice env "$@" slurm-crashlog info --dir "$CRASHLOG_DIR" "$JOB"
}

@test "a stripped program says so, and info names its frames once the same build is there whole" {
    strip -o "$WORK/model" "$CLUSTER/bin/crash"
    step ./model null
    assert_reported "Function names are missing for model, because the file is stripped."
    cp "$CLUSTER/bin/load" "$WORK/model"
    info
    assert_output_has "because the file is stripped"
    cp "$CLUSTER/bin/crash" "$WORK/model"
    info
    assert_output_has "main at crash.c:"
    refute_output_has "are missing"
    # Root reads no file of hers.
    run slurm-crashlog info --dir "$CRASHLOG_DIR" "$JOB"
    assert_output_has "because the file is stripped"
}

@test "a deleted program keeps its build id, by which info gets its names from debuginfod" {
    needs_command debuginfod
    mkdir "$WORK/served"
    build cc self-delete.c fixed -no-pie
    objcopy --only-keep-debug "$CLUSTER/bin/fixed" "$WORK/served/fixed.debug"
    spawn debuginfod env --unset=DEBUGINFOD_URLS debuginfod --database=:memory: --port=8002 --scan-file-dir "$WORK/served"
    install -o alice "$CLUSTER/bin/fixed" "$WORK/model"
    step ./model
    assert_reported "missing for model, because the file was deleted or replaced before the crash."
    local id server=(DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH="$WORK/cache")
    id=$(readelf --notes "$CLUSTER/bin/fixed" | sed -n 's/.*Build ID: //p')
    assert_crash '.modules[0].build_id' "$id"
    wait_until 60 env "${server[0]}" DEBUGINFOD_CACHE_PATH="$WORK/probe" sh -c \
        'rm -rf "$DEBUGINFOD_CACHE_PATH"; debuginfod-find debuginfo "$1"' - "$id"
    info "${server[@]}"
    assert_output_has "main at self-delete.c:$(marked_line self-delete.c FAULT)"
}

@test "debug opens a program and a library that ran under bubblewrap at other paths" {
    needs_command bwrap
    needs_command gdb
    needs_core_files
    CORE_LIMIT=unlimited step bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
        --symlink usr/bin /bin --ro-bind "$CLUSTER/bin" /app --bind "$WORK" /work --chdir /work --unshare-pid \
        /app/load free_twice true /app/library.so
    assert_stack '*free_twice main *'
    run slurm-crashlog debug --dir "$CRASHLOG_DIR" "$JOB" -- --batch
    assert_status 0
    [[ $output == *" in free_twice () at "*" in main ("* ]] || fail "gdb found no frames: $output"
}
