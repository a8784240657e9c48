#!/usr/bin/env bats
# What a site adds around the plugin: the self-test, the mail and the job's comment.

load live

setup_file() {
    cat >"$CLUSTER/mailer" <<'END'
#!/bin/sh
job=${2#*Job_id=}
{ printf '%s\n' "$@" --; cat; } >"/run/cluster/work/mail.tmp.$$" && mv "/run/cluster/work/mail.tmp.$$" "/run/cluster/work/mail.${job%% *}"
END
    sed "s|@bindir@|$CLUSTER/bin|" "$SOURCE_DIR/etc/slurm-crashlog-mail.in" >"$CLUSTER/crashlog-mail"
    echo "MAILER=$CLUSTER/mailer STORE=$CRASHLOG_DIR" >"$CLUSTER/crashlog-mail.conf"
    chmod 755 "$CLUSTER"/{mailer,crashlog-mail}
    install -d -m 1777 "$CLUSTER"/{state,run}
    CLUSTER_NODES=1 store_cluster_start SlurmUser=slurm "MailProg=$CLUSTER/crashlog-mail" \
        "SlurmctldPidFile=$CLUSTER/run/slurmctld.pid"
}

setup() {
    capture_setup
    needs_bpf
}

# mail_of SCRIPT [OPTION...]: sets $output to the mailer's arguments and its input.
mail_of() {
    batch "$1" --mail-type=END,FAIL --mail-user=alice@example.org "${@:2}"
    wait_until 60 test -e "$CLUSTER/work/mail.$JOB"
    output=$(<"$CLUSTER/work/mail.$JOB")
    assert_output_has $'\nalice@example.org\n--'
}

@test "the self-test sees its record arrive, with a backtrace" {
    run slurm-crashlog doctor --self-test
    assert_status 0
    assert_output_has "on cn1 was recorded, with a backtrace"
    assert_equal "$(crashlog_list "$(newest_job)" | jq -r '.crashes[].frames[0].function')" node_check_crash
}

@test "the self-test says why it failed" {
    run slurm-crashlog doctor --self-test -- --partition=none
    assert_status 1
    assert_output_has "the test job did not run: srun: error: invalid partition"
    crashlog_configure capture=exit
    run slurm-crashlog doctor --self-test
    assert_status 1
    assert_output_has "on cn1 was not recorded"
    crashlog_configure
    run slurm-crashlog doctor --self-test --dir="$CLUSTER/shared/other"
    assert_status 1
    assert_output_has "but no record has reached $CLUSTER/shared/other"
}

@test "the mail of a failed job tells of its crash, and its name stays text" {
    mail_of faulty --job-name=$'$(touch run)\n~!touch run\n.\n\e[2J'
    if ! slurm_at_least 21.08; then # a MailProg is not told the job's owner
        [[ $output == *$'\n--' ]]
        return
    fi
    output=${output#*$'\n--\n'}
    assert_output_has read_cell
    assert_output_has '$(touch run)'
    refute_output_has $'\e'
    assert_equal "$(grep -v '^  ' <<<"$output")" ""
}

@test "the mail of a job that succeeded is as Slurm made it" {
    mail_of true
    [[ $output == *$'\n--' ]]
}

@test "comment_field=Comment adds to the user's comment, and leaves AdminComment alone" {
    crashlog_configure admin_comment=any-node comment_field=Comment
    start_batch 'faulty; sleep 60' --comment=mine
    has_comment() { [[ $(squeue --noheader --jobs="$JOB" --format=%k) == "mine; crashlog: null-pointer"* ]]; }
    wait_until 60 has_comment
    run scontrol show job "$JOB"
    refute_output_has AdminComment
    scancel "$JOB"
}

@test "a user cannot choose the cluster's name in a record" {
    sed s/^ClusterName=.*/ClusterName=other/ "$SLURM_CONF" >"$WORK/slurm.conf"
    job srun "--export=ALL,SLURM_CLUSTER_NAME=other,SLURM_CONF=$WORK/slurm.conf" faulty
    assert_records 'map(.cluster)' '["test"]'
}
