#!/usr/bin/env bats
# The files that come with slurm-crashlog, each before its real consumer.

load records

setup() {
    records_setup
}

# completions WORD...: what bash offers for the last word.
completions() {
    bash -c 'source "$1"; COMP_WORDS=(slurm-crashlog "${@:2}") COMP_CWORD=$(($# - 1))
        _slurm_crashlog slurm-crashlog; echo "${COMPREPLY[*]}"' - \
        "$SOURCE_DIR/contrib/completion/slurm-crashlog" "$@"
}

@test "systemd accepts the units, and their commands run" {
    needs_command systemd-analyze
    put '{job_id: 1, age: (100 * 86400)}, {job_id: 2}' --spool-only
    cd "$BATS_TEST_TMPDIR"
    for name in slurm-crashlog-{flush,prune}; do
        sed "s|=/.*/slurm-crashlog |=$BUILD_DIR/slurm-crashlog |" "$BUILD_DIR/etc/$name.service" >"$name.service"
        cp "$SOURCE_DIR/etc/$name.timer" .
        run systemd-analyze verify --man=no "./$name.service" "./$name.timer"
        assert_equal "$status $(grep crashlog <<<"$output")" "0 "
        sed -n 's/^Environment=//p; s/^ExecStart=//p' "$name.service" | sh -e
    done
    assert_equal "$(listed jobid 1,2)" 2.0
}

@test "mandoc accepts the manual pages" {
    needs_command mandoc
    mandoc -Tlint -Wwarning "$BUILD_DIR"/docs/man/{slurm-crashlog.1,crashlog.8}
}

@test "the manual page has every command and option" {
    page=$BUILD_DIR/docs/man/slurm-crashlog.1
    commands=$(completions '')
    [[ $commands == list\ info\ * ]]
    for command in $commands; do
        grep -q "^\.It Cm $command\$" "$page" || fail "no $command"
        for option in $(completions "$command" --); do
            grep -qE "^\.It .*Fl ${option#-}( |\$)" "$page" || fail "no $option"
        done
    done
}

@test "promtool accepts the alert rules, and each fires when it should" {
    needs_command promtool
    promtool check rules "$SOURCE_DIR/contrib/prometheus/slurm-crashlog.rules.yml"
    promtool test rules "$BATS_TEST_DIRNAME/rules-test.yml"
}

@test "the sample plugstack.conf entry names a store" {
    sed "s|dir=/var/lib/slurm-crashlog|dir=$STORE|" "$BUILD_DIR/etc/crashlog-plugstack.conf" \
        >"$BATS_TEST_TMPDIR/plugstack.conf"
    put '{job_id: 3}'
    assert_equal "$(listed jobid)" 3.0
}

@test "bash completes commands, options, values and jobs" {
    put '{job_id: 4711}'
    assert_equal "$(completions in)" "info init-store"
    assert_equal "$(completions prune --max)" "--max-age --max-size"
    assert_equal "$(completions list --format = jobid,Sig)" "jobid,Signal jobid,Signature"
    assert_equal "$(completions info 47)" 4711
    assert_equal "$(completions --cause '')" \
        "$(jq -r '.properties.cause.enum | join(" ")' "$SOURCE_DIR/docs/crash-record.schema.json")"
}
