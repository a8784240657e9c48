# The frame that is blamed is the user's own, in each language.
# shellcheck disable=SC2154 # jobs.bash sets $report

load jobs

setup_file() {
    CLUSTER_NODES=1 analyze_cluster_start
}

setup() {
    capture_setup
    needs_bpf
}

# assert_blamed SAMPLE MARK
assert_blamed() {
    assert_crash '.frames[.culprit_frame] | [(.file | split("/")[-1]), .line]' "[\"$1\",$(marked_line "$1" "$2")]"
    assert_equal "$(grep '^crashlog: ' <<<"$report" | awk 'length > 160')" ""
}

@test "C++: not the standard library's headers, whose long names are cut" {
    needs_command c++
    build c++ containers.cc containers
    step containers at
    assert_blamed containers.cc AT
    step containers map
    assert_blamed containers.cc MAP
    assert_reported "std::map<>::operator[] at stl_map.h"
    assert_reported "in core::count at containers.cc"
    build c++ containers.cc plain -O0 -g0
    step plain map
    assert_reported "in core::count (plain)"
}

@test "Rust: the function that panicked, demangled" {
    needs_command rustc
    rustc -O -g -C panic=abort -o "$CLUSTER/bin/fail" "$SAMPLES/fail.rs"
    step fail panic
    assert_blamed fail.rs PANIC
    assert_reported "in fail::cell at fail.rs"
    assert_reported "The program panicked"
    assert_json '[.crashes[0].frames[].function // "" | select(test("^_[RZ]"))]' '[]'
}

@test "Go: the function that panicked, so that two bugs have two signatures" {
    needs_command go
    GOCACHE=$BATS_FILE_TMPDIR/go HOME=$BATS_FILE_TMPDIR go build -o "$CLUSTER/bin/gofail" "$SAMPLES/fail.go"
    GOTRACEBACK=crash step gofail index
    assert_blamed fail.go INDEX
    local first=$output
    GOTRACEBACK=crash step gofail nil
    assert_blamed fail.go NIL
    assert_equal "$(jq -r '.crashes[0].signature' <<<"$first$output" | sort -u | wc -l)" 2
}

@test "Java: the JVM's own report is named" {
    needs_command java
    install -m 644 "$SAMPLES/Faulty.java" "$WORK"
    step java -XX:TieredStopAtLevel=1 Faulty.java
    local files=("$WORK"/hs_err_pid*.log)
    assert_reported "The JVM wrote the Java frames to ${files[0]}."
}
