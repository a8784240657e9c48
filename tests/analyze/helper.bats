#!/usr/bin/env bats
# crashlog-analyze by itself, with a real stack and with files that are not what they should be.

load ../harness/common

setup() {
    skip_unless "crashlog-analyze was not built" test -e "$BUILD_DIR/crashlog-analyze"
    cd "$BATS_TEST_TMPDIR" || return
    cc -O2 -g -fomit-frame-pointer -I"$SOURCE_DIR" -o program "$BATS_TEST_DIRNAME/samples/self-capture.c"
    ./program >events
    line=$(grep -n 'FAULT$' "$BATS_TEST_DIRNAME/samples/self-capture.c" | cut -d: -f1)
}

analyze() {
    run timeout 60 crashlog-analyze <events
    assert_status 0
}

@test "the original fault is read from the signal frame, and unwound through the C library" {
    analyze
    assert_json '[.signal, .si_code, .fault_address, .final_signal, .dropped]' \
        '["SIGSEGV","SEGV_MAPERR","0x1230","SIGABRT",[]]'
    assert_json '[.frames[] | select(.module | endswith("/program")) | .function]' \
        '["compare","main","_start"]'
    assert_json '.frames[0].line' "$line"
}

@test "a separate debug file gives the names and lines of a stripped program" {
    objcopy --only-keep-debug program program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug program
    analyze
    assert_json '.frames[0] | [.function, .line]' "[\"compare\",$line]"
}

@test "a stripped program keeps its offsets, and no debuginfod server is asked" {
    strip program
    mkdir server
    DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache analyze
    assert_json '.frames[0] | [.function, (.offset | startswith("0x"))]' '[null,true]'
    [[ ! -e cache ]]
}

@test "a program that has since been cut, zeroed, removed or made a FIFO still gets a record" {
    local spoil
    for spoil in 'truncate -s 5000' 'truncate -s 100' 'shred -n0 -z' rm mkfifo; do
        $spoil program
        analyze
        assert_json '[.serial, (.frames | length > 0), (.cause | length > 0)]' '[0,true,true]'
    done
}

@test "a batch that is cut short is refused" {
    truncate -s -9 events
    run crashlog-analyze <events
    assert_status 1
    assert_output_has "event 0 of the batch: it is cut short"
}
