#!/usr/bin/env bats
# slurm-crashlog list: filters, forms of output, and a store with things in it that do not belong.

load records

setup() {
    records_setup
}

@test "the store is found through Include and PlugStackConfig, and --dir overrides it" {
    put '{job_id: 5}'
    cd "$BATS_TEST_TMPDIR"
    mkdir stack.d
    mv plugstack.conf stack.d/crashlog.conf
    printf '#optional crashlog.so dir=/wrong\ninclude stack.d/*.conf\n' >other.conf
    echo 'plugstackconfig = other.conf # a comment' >more.conf
    echo 'Include more.conf' >slurm.conf
    cd /
    assert_equal "$(listed jobid)" 5.0
    run slurm-crashlog --dir /nonexistent list
    assert_status 2
    assert_output_has "cannot open the store /nonexistent"
}

@test "jobs are chosen by id, step, array task and component" {
    put '{job_id: 7}, {job_id: 7, step_id: "batch", age: 50}, {job_id: 263},
        (range(3) | {job_id: (1000 + .), array_job_id: 20, array_task_id: (300 * .), age: (40 - .)}),
        (range(2) | {job_id: (30 + .), het_job_id: 30, het_job_offset: ., age: (30 - .)})'
    assert_equal "$(listed jobid --jobs=7)" "7.0 7.batch"
    assert_equal "$(listed jobid -j 7.batch,263)" "7.batch 263.0"
    assert_equal "$(listed jobid 20)" "20_0.0 20_300.0 20_600.0"
    assert_equal "$(listed jobid '20_[0,500-700].0')" "20_0.0 20_600.0"
    assert_equal "$(listed jobid,jobidraw 1001)" "20_300.0|1001.0"
    assert_equal "$(listed jobid 20 1001)" "20_0.0 20_300.0 20_600.0"
    assert_equal "$(listed jobid 30+1)" "30+1.0"
    assert_equal "$(listed jobid 30)" "30+0.0 30+1.0"
}

@test "user, node, signal, cause, cluster and time narrow the list" {
    put '{job_id: 1, age: (10 * 86400)}, {job_id: 2, age: 7200, user_id: 64999, node: "cn12"},
        {job_id: 3, signal: "SIGABRT", cause: "assertion", cluster: "west", signature: "bbbb"}'
    assert_equal "$(listed jobid)" "2.0 3.0"
    assert_equal "$(listed jobid -S now-2weeks)" "1.0 2.0 3.0"
    assert_equal "$(listed jobid -S now-2weeks -E now-1hour)" "1.0 2.0"
    assert_equal "$(listed jobid -E now-9days)" 1.0
    assert_equal "$(listed jobid -u 64999)" 2.0
    assert_equal "$(listed jobid -u "64999,$EUID")" "2.0 3.0"
    assert_equal "$(listed jobid -N 'cn[10-19],gpu1')" 2.0
    assert_equal "$(listed jobid --signal=abrt,7)" 3.0
    assert_equal "$(listed jobid --signal=11)" 2.0
    assert_equal "$(listed jobid --cause=assertion -M west --signature=bbbb)" 3.0
}

@test "output comes aligned, parsable or as JSON" {
    put '{job_id: 9, rank: 3, stack: ["solve", "main"]}'
    run slurm-crashlog
    [[ ${lines[0]} =~ ^Time\ +JobID\ +User ]]
    [[ ${lines[1]} =~ 9\.0\ .*cn1\ +3\ +SIGSEGV\ +null-pointer\ +none\ +heat\ +solve$ ]]
    assert_equal "$(slurm-crashlog -p -o jobid%20,Rank)" $'JobID|Rank|\n9.0|3|'
    assert_equal "$(slurm-crashlog -nP -o all | tr '|' '\n' | wc -l)" "$(slurm-crashlog -e | wc -l)"
    run slurm-crashlog list --json
    assert_json '[.schema_version, (.crashes[] | .job_id, .step_id, .frames[1].function, .core.status)]' \
        '[1,9,"0","main","none"]'
    run slurm-crashlog list --json 10
    assert_json .crashes '[]'
}

@test "a user's text stays text" {
    put '{executable: "/a/\u001b[2J|b\nc", job_name: "\u202e", message: "\u001b]0;x\u0007", stack: ["\u009b"]}'
    assert_equal "$(listed program)" '\x1b[2J\x7cb\nc'
    for command in "list -o all" "info 1 -v" summary "debug 1"; do
        # shellcheck disable=SC2086
        run slurm-crashlog $command
        refute_output_has $'\e'
        refute_output_has $'\u202e'
        refute_output_has $'\u009b'
    done
    run slurm-crashlog list --json
    assert_json '.crashes[0].executable' $'/a/\e[2J|b\nc'
}

@test "bad usage is named, with status 2" {
    while IFS='|' read -r arguments message; do
        # shellcheck disable=SC2086
        run slurm-crashlog $arguments
        assert_status 2
        assert_output_has "$message"
    done <<'EOF'
list -j 12.x|not a job: 12.x
list -j 1,,2|is empty
lsit|not a job: lsit
list -S 2024-02-30|not a time
list -S now -E now-1day|after --endtime
list -N cn[3-|--nodelist
list --signal=SIGFOO|not a signal
list --cause=typo|one of unknown, null-pointer
list -u no-such-user|no such user
list -o colour|no such field
list --dry-run|this command has no option --dry-run
list --jobs|--jobs needs a value
list --json=yes|--json takes no value
list -nZ|this command has no option -Z
summary --warning=many|--warning: "many" is not a whole number
list --json -P|choose one
info|name a job
prune|give --max-age
prune --max-age=90|not an age
EOF
}

@test "damaged and foreign files are skipped with a warning" {
    put 'range(1; 9) | {job_id: .}'
    truncate --size=-20 "$(file_of 1)"
    head -c 500 /dev/zero >"$(file_of 2)"
    sed -i 's/"schema_version":1/"schema_version":2/' "$(file_of 3)"
    sed -i '1s/"user_id":[0-9]*/"user_id":12345/' "$(file_of 4)"
    fifo=$(file_of 5) link=$(file_of 6)
    rm "$fifo" && mkfifo "$fifo"
    ln -sf "$(file_of 8)" "$link"
    chmod o+w "$(file_of 7)"
    touch "$(dirname "$(file_of 8)")/notes.txt"
    for command in list summary; do
        slurm-crashlog "$command" --json >"$BATS_TEST_TMPDIR/$command" 2>"$BATS_TEST_TMPDIR/warnings"
        output=$(<"$BATS_TEST_TMPDIR/warnings")
        for reason in "cut short" "not JSON" "schema_version 2" "does not match" FIFO "symbolic link" \
            "other than its owner" "notes.txt: it is not part"; do
            assert_output_has "$reason"
        done
    done
    assert_equal "$(jq -c '[.crashes[].job_id]' "$BATS_TEST_TMPDIR/list")" '[8]'
    assert_equal "$(jq .crash_count "$BATS_TEST_TMPDIR/summary")" 1
}

@test "a core is present only while the whole file is there" {
    core=$BATS_TEST_TMPDIR/core
    head -c 8192 /dev/zero >"$core"
    facts=$(stat --format='bytes: %s, inode: %i, mtime_us: %.6Y' "$core" | tr -d .)
    put "{core: {status: \"present\", path: \"$core\", node_local: true, $facts}}
        | ., (.job_id = 2 | .host = \"elsewhere\" | .core.path = \"/nonexistent/core\")"
    assert_equal "$(listed core)" "present remote"
    touch --reference="$core" --date='+0.001 seconds' "$core"
    assert_equal "$(listed core 1)" overwritten
    truncate --size=100 "$core"
    assert_equal "$(listed core 1)" truncated
    rm "$core"
    run slurm-crashlog list --json 1
    assert_json '.crashes[0].core.status' missing
}

@test "records fit the schema, in the store and in JSON output, and the schema refuses others" {
    needs_jsonschema
    put '{stack: ["f"], modules: [{path: "/\ufffd", path_hex: "2fff"}], dropped: ["stack"], fault_address: "0x0"}'
    slurm-crashlog list --json | jq '.crashes[0]' >"$BATS_TEST_TMPDIR/listed.json"
    conforms "$(file_of 1)" "$BATS_TEST_TMPDIR/listed.json"
    jq '.job_id = "1"' "$(file_of 1)" >"$BATS_TEST_TMPDIR/wrong.json"
    run conforms "$BATS_TEST_TMPDIR/wrong.json"
    assert_status 1
}
