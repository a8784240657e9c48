# Runs the sample programs as an ordinary user's jobs, with cores off unless CORE_LIMIT says more.
# shellcheck disable=SC2034,SC2154 # the tests read $report; bats' `run` sets $output

# shellcheck source=../capture/capture.bash
source "${BASH_SOURCE[0]%/*}/../capture/capture.bash"

SAMPLES=$SOURCE_DIR/tests/analyze/samples

analyze_cluster_start() {
    skip_unless "crashlog-analyze was not built" test -e "$BUILD_DIR/crashlog-analyze"
    CLUSTER_NODES=${CLUSTER_NODES:-2} crashlog_cluster_start "$@"
    build cc crash.c crash -pthread -fstack-protector-strong -fno-stack-clash-protection
}

# build COMPILER SAMPLE PROGRAM [OPTION...]: optimised and without frame pointers, as users build.
build() {
    (cd "$BATS_FILE_TMPDIR" &&
        "$1" -O2 -g -fomit-frame-pointer -o "$CLUSTER/bin/$3" "$SAMPLES/$2" "${@:4}")
}

build_with_hdf5() {
    local options
    skip_unless "HDF5 is not installed" pkg-config --exists hdf5
    read -ra options < <(pkg-config --cflags --libs hdf5)
    build cc "$1.c" "$1" "${options[@]}"
}

as_alice() {
    as_user alice env --chdir="$WORK" prlimit --core="${CORE_LIMIT:-0}": "$@"
}

# load_records JOB: waits for its end, and leaves its id in $JOB and its records in $output.
load_records() {
    JOB=$1
    wait_for_job "$JOB" 'COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY'
    run crashlog_list "$JOB"
    assert_status 0
}

# step SRUN-ARGUMENT...: as load_records, with all that the step printed in $report.
step() {
    report=$(as_alice srun "$@" 2>&1 </dev/null) || true
    echo "$report"
    load_records "$(newest_job)"
}

# script SCRIPT [SBATCH-OPTION...]: the same for a batch job.
script() {
    as_alice sbatch --quiet --output=out "${@:2}" <<<$'#!/bin/bash\n'"$1"
    load_records "$(newest_job)"
    report=$(<"$WORK/out")
    echo "$report"
}

# assert_crash FILTER EXPECTED: there is one record, and jq makes this of it.
assert_crash() {
    assert_json '.crashes | length' 1
    assert_json ".crashes[0] | $1" "$2"
}

# assert_stack PATTERN: each record's functions, innermost first with spaces between, match it.
assert_stack() {
    local stack
    assert_json '.crashes | length > 0' true
    while read -r stack; do
        # shellcheck disable=SC2053 # a pattern on purpose
        [[ $stack == $1 ]] || fail "expected the stack: $1" "got: $stack" || return
    done < <(jq -r '.crashes[] | .frames | map(.function // "?") | join(" ")' <<<"$output")
}

assert_reported() {
    [[ $report == *"$1"* ]] || fail "the job's output lacks: $1"
}

assert_no_crash() {
    assert_json .crashes '[]'
    [[ $report != *crashlog:* ]] || fail "a crash was reported"
}

# marked_line SAMPLE MARK: the number of the line whose comment is MARK.
marked_line() {
    grep -n " $2\$" "$SAMPLES/$1" | cut -d: -f1
}

# Some kernels need fentry for that, which the tests' pid namespace may rule out.
needs_unloads() {
    [[ $("$BUILD_DIR/crashlog-bpf" --probe) != *unloaded* ]] || skip "unloads are not seen here"
}
