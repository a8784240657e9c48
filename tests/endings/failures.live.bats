#!/usr/bin/env bats
# The process whose failure ended a step, in each language and in scripts.
# shellcheck disable=SC2154 # endings.bash sets $report

load endings

setup_file() {
    CLUSTER_NODES=1 endings_cluster_start
}

setup() {
    capture_setup
    needs_bpf
    needs_exit_stacks
}

# assert_failure CAUSE STATUS [SAMPLE MARK]
assert_failure() {
    assert_crash '[.kind, .cause, .exit_code]' "[\"failure\",\"$1\",$2]"
    (($# == 2)) || assert_crash '.frames[.culprit_frame].line' "$(marked_line "$3" "$4")"
}

@test "one process that exits 1 gets a record and no line, and none of its output is stored" {
    all_of script 'grep -q x /dev/null; (cd / && waits exit)'
    assert_failure error-exit 1 waits.c EXIT
    assert_equal "$report" $'ready\nwaits: bad input'
    refute_output_has "bad input"
    run slurm-crashlog info "$JOB"
    assert_status 0
    assert_output_has "First failure: error-exit in waits"
    assert_equal "$(slurm-crashlog list --noheader "$JOB")" ""
}

@test "a command that failed long before is not blamed for a script's own exit" {
    all_of script 'grep -q x /dev/null; sleep 2.5; exit 1'
    assert_crash '.executable | test("bash")' true
    all_of script 'no-such-command'
    assert_crash '.evidence | test("command is not found")' true
}

@test "a long command is blamed even if the script tidies up after it" {
    all_of script '/usr/bin/python3 -c "import time; time.sleep(1); exit(3)"; status=$?; sleep 2.5; exit $status'
    assert_crash '[.exit_code, (.executable | test("python"))]' '[3,true]'
}

@test "a step that fails has the record, and not its srun or the script" {
    all_of script 'srun --ntasks=3 waits exit' --ntasks=3
    assert_crash .step_id 0
    assert_matches "$report" "crashlog: waits failed, rank [0-2] on cn1: error-exit, exit status 1 in main at waits.c"
}

@test "a step with a crash has no failure besides" {
    all_of script 'crash null || exit 2'
    assert_crash .kind crash
}

@test "Fortran: error stop, a file that is missing, and an index out of bounds" {
    needs_command gfortran
    build gfortran stops.f90 stops -fcheck=bounds
    all_of step stops stop
    assert_failure fortran-error 2 stops.f90 STOP
    all_of step stops open
    assert_failure fortran-error 2 stops.f90 OPEN
    all_of step stops bounds
    assert_failure fortran-error 2 stops.f90 BOUNDS
}

@test "a sanitizer's report, but not an ordinary exit under a sanitizer" {
    build cc waits.c checked -fsanitize=address -pthread
    ASAN_OPTIONS='' all_of step checked overrun
    assert_failure sanitizer 1 waits.c OVERRUN
    ASAN_OPTIONS='' all_of step checked exit
    assert_failure error-exit 1 waits.c EXIT
}

@test "a panic in Go, with its line, and in Rust" {
    needs_command go
    needs_command rustc
    GOCACHE=$BATS_FILE_TMPDIR/go HOME=$BATS_FILE_TMPDIR go build -o "$CLUSTER/bin/gofail" "$SAMPLES/fail.go"
    all_of step gofail index
    assert_failure panic 2 fail.go INDEX
    rustc -O -g -o "$CLUSTER/bin/fail" "$SAMPLES/fail.rs"
    all_of step fail panic
    assert_failure panic 101
}

@test "an uncaught Python exception, but not sys.exit(1)" {
    echo 'raise ValueError("secret")' >"$WORK/raises.py"
    all_of script '/usr/bin/python3 raises.py'
    assert_failure uncaught-exception 1
    assert_crash .script raises.py
    refute_output_has secret
    all_of script '/usr/bin/python3 -c "import sys; sys.exit(1)"'
    assert_failure error-exit 1
}

@test "status 141 under pipefail names the writer" {
    all_of script 'set -eo pipefail; seq 1000000 | head -n 1; echo never'
    assert_crash '[.cause, .signal]' '["broken-pipe","SIGPIPE"]'
    assert_reported "seq wrote to a pipe"
}

@test "status 140 is explained as the warning that --signal sends" {
    start_ready 'srun waits poll'
    scancel --signal=USR2 "$JOB.0"
    load_all "$JOB"
    load_report
    assert_crash '[.kind, .cause, .signal]' '["failure","killed","SIGUSR2"]'
    assert_reported "Slurm sent it SIGUSR2, as --signal"
}

@test "a shared library that is missing is named" {
    build cc library.c libgone.so -shared -fPIC
    build cc waits.c needy -pthread -L"$CLUSTER/bin" -Wl,--no-as-needed -lm -lgone
    all_of script needy
    assert_failure missing-library 127
    assert_crash .evidence "The dynamic loader could not load libgone.so."
}

@test "a full disk under the output is named, since the job's own message is lost" {
    mkdir "$WORK/small"
    mount -t tmpfs -o size=64k,mode=1777 small "$WORK/small"
    as_alice sbatch --quiet --output=small/out --wrap='seq 1000000'
    load_all "$(newest_job)"
    assert_failure output-full 1
    assert_equal "$(ls -A "$WORK/small")" out
    crashlog_configure failures=no
    as_alice sbatch --quiet --output=small/out --wrap='seq 1000000'
    load_all "$(newest_job)"
    run slurm-crashlog info "$JOB"
    umount "$WORK/small"
    assert_output_has "is full now"
}

@test "with no record, info leads with what Slurm's exit code means" {
    as_alice sbatch --quiet --output=/missing/out --wrap=true
    load_all "$(newest_job)"
    run slurm-crashlog info "$JOB"
    assert_status 1
    assert_matches "${lines[0]}" "^Slurm says: FAILED, exit code 0:53, .* could not open the job's input or output.*missing does not exist here"
    assert_equal "${#lines[@]}" 2
    crashlog_configure failures=no
    all_of script 'set -o pipefail; seq 1000000 | head -n 1'
    assert_no_crash
    run slurm-crashlog info --json "$JOB"
    assert_json '.slurm.explanation | test("pipefail")' true
}

@test "without BPF, the task and its status are recorded" {
    crashlog_configure capture=exit
    all_of step waits exit
    assert_failure error-exit 1
    assert_crash .executable "$CLUSTER/bin/waits"
}

@test "failures cannot use up the caps of crashes" {
    crashlog_configure max_user_records=2 "run_dir=$WORK/run"
    all_of script 'for i in 1 2 3 4; do srun false; done; srun crash null; true'
    assert_json '.crashes | map(.kind)' '["failure","failure","crash"]'
}
