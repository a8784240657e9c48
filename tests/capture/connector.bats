# The process connector, on the real kernel but with tests/capture/step in place of slurmstepd.
load ../harness/common

NOBODY=65534

setup() {
    needs_root
    skip_unless "crashlog-watch was not built" test -e "$BUILD_DIR/crashlog-watch"
    ulimit -S -c 0
    WORK=$(mktemp --directory)
    chmod 755 "$WORK"
    install -m 755 "$BUILD_DIR/tests/capture/victim" "$WORK"
    # Without crashlog-bpf, as if BPF were denied.
    install -D -m 755 -t "$WORK/helpers" "$BUILD_DIR"/crashlog-{watch,record,analyze}
    cd "$WORK" || return
}

teardown() {
    rm -rf "${WORK:-}"
}

# step SCRIPT: sets $output to the crashes.
step() {
    run "$BUILD_DIR/tests/capture/step" "$WORK/helpers" "$NOBODY" "$1" "dir=$WORK/store" "spool=$WORK/spool" \
        "run_dir=$WORK/run" "off_file=$WORK/off" max_step_syslog=0 wait=60
    assert_status 0
    assert_output_has "cannot use capture=bpf"
    # Not skip_unless: a container, as CI may be, is outside the initial namespaces for good.
    [[ $output != *"only root in the initial namespaces"* ]] || skip "not in the initial namespaces"
    assert_output_has "using capture=connector"
    wait_until 60 test ! -e "$WORK/run/undelivered"
    run slurm-crashlog list --dir "$WORK/store" --json --jobs 1
}

@test "without BPF, the signal of a script's child is still recorded" {
    step './victim segfault; true'
    assert_json '.crashes | map([.layer, .signal, .rank])' '[["connector","SIGSEGV",0]]'
}

@test "a program that lived long enough is named, and its threads count once" {
    step './victim linger; ./victim threads; true'
    assert_json '.crashes | [length, (map(.executable) | index("'"$WORK/victim"'") != null)]' '[2,true]'
}

@test "orphans and 256 children at once are all seen" {
    step './victim orphan; ./victim children 256'
    assert_json '.crashes | map(.count) | add' 257
}

@test "failures and kills are no crashes, and a task that crashes is recorded once" {
    step 'false; sleep 60 & kill -KILL $!; wait; exec ./victim abort'
    assert_json '.crashes | map(.signal)' '["SIGABRT"]'
}
