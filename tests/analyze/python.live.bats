# Python's frames, with Debian's Python. pythons.live.bats has the other versions.
# shellcheck disable=SC2154 # jobs.bash sets $report

load python

PYTHON=/usr/bin/python3

setup_file() {
    CLUSTER_NODES=1 analyze_cluster_start
}

setup() {
    capture_setup
    needs_command $PYTHON
    install -m 644 "$SAMPLES/fail.py" "$WORK"
}

@test "the frames are faulthandler's, however and wherever it crashes" {
    needs_bpf
    local mode
    for mode in abort handled generator names long thread forked spawned; do
        python_fails $PYTHON $mode
    done
}

@test "a deep recursion is kept whole, and shown once" {
    needs_bpf
    python_fails $PYTHON recursion
    assert_crash '.script_frames | [length, .[-1].function]' '[304,"<module>"]'
    assert_reported ", 301 times"
}

@test "script and native frames are interleaved, without the interpreter's" {
    needs_bpf
    python_fails $PYTHON callback
    [[ $report == *"#1 call at fail.py"*"#2 fault at fail.py"*"(libc.so.6)"*" callback at fail.py"* ]]
    [[ $report != *_PyEval* && $report != *libffi* ]]
}

@test "the report leads with the user's own line, whose text is shown but never stored" {
    needs_bpf
    printf 'import ctypes\ndef read():\n    ctypes.string_at(8)  # hunter2\nread()\n' >"$WORK/own.py"
    step $PYTHON own.py
    assert_reported ") in read at own.py:3"
    assert_reported "own.py:3: ctypes.string_at(8)  # hunter2"
    assert_reported "string_at at ctypes/__init__.py:"
    refute_output_has hunter2
    run slurm-crashlog info --dir "$CRASHLOG_DIR" "$JOB"
    assert_output_has "$WORK/own.py:3"
    refute_output_has hunter2
}

@test "a script that has changed since it started is not quoted" {
    needs_bpf
    install -o alice /dev/stdin "$WORK/own.py" \
        <<<'import ctypes, time; time.sleep(.05); print(1, file=open("own.py", "a")); ctypes.string_at(8)'
    step $PYTHON own.py
    assert_reported "in <module> at own.py:1"
    [[ $report != *"import ctypes"* ]]
}

@test "two call sites have two signatures, and one has one" {
    needs_bpf
    step $PYTHON fail.py two_sites
    assert_json '.crashes | group_by(.signature) | map([.[0].script_frames[0].line, (map(.count) | add)]) | sort' \
        "[[$(marked_line fail.py 'FIRST SITE'),2],[$(marked_line fail.py 'SECOND SITE'),1]]"
}

@test "damaged memory gives the native frames, and says why there are no others" {
    needs_bpf
    step $PYTHON fail.py damaged
    assert_crash '[.script_frames, (.frames | length > 5), .dropped]' '[[],true,["script frames"]]'
    assert_reported "The script's frames could not be read."
}

@test "without BPF the frames come from the core" {
    needs_core_files
    crashlog_configure capture=exit
    CORE_LIMIT=unlimited python_fails $PYTHON thread
    assert_crash .layer exit
}
