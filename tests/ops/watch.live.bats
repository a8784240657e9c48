#!/usr/bin/env bats
# The shipped cron file, run by a real cron beside a real controller.

load ../harness/cluster
load helpers

setup_file() {
    CLUSTER_NODES=2 cluster_start
    mount -t tmpfs -o mode=755 tmpfs /var/lib
    cluster_install "$BUILD_DIR/slurm-statecheck"
}

setup() {
    STATE=$CLUSTER/state
    MAIL=$CLUSTER/mail
}

teardown() {
    unhang_state
}

# Gives cron our file and none of the machine's, and a sendmail that appends to $MAIL.
prepare_cron() {
    needs_command cron
    [[ ! -d $CLUSTER/cron.d ]] || return 0
    mkdir "$CLUSTER"/{cron.d,sbin}
    {
        printf '%s\n' "SLURM_CONF=$SLURM_CONF" "PATH=$SLURM_PREFIX/sbin:/usr/bin:/bin"
        render slurm-statecheck.cron "$CLUSTER/bin"
    } >"$CLUSTER/cron.d/slurm-statecheck"
    mount --bind "$CLUSTER/cron.d" /etc/cron.d
    mount -t tmpfs -o mode=755 tmpfs /var/spool/cron
    overlay_file /etc/crontab </dev/null
    printf '#!/bin/sh\ncat >>%s\n' "$MAIL" | install /dev/stdin "$CLUSTER/sbin/sendmail"
    mount -t overlay -o "lowerdir=$CLUSTER/sbin:/usr/sbin" overlay /usr/sbin
}

has_no_children() {
    ! pgrep --parent "$(daemon_pid cron)" --runstates R,S,D
}

# Lets cron run the file once, and leaves the mail in $output. So that the wait is short, cron gets
# a time zone in which the next five minutes begin in two seconds.
cron_tick() {
    local offset attempt memory=/var/lib/slurm-statecheck/watch.json
    prepare_cron
    : >"$MAIL"
    touch "$CLUSTER/tick"
    for attempt in 2 10 30; do
        offset=$((($(date +%s) + attempt) % 300))
        spawn cron env "TZ=TST+0:$((offset / 60)):$((offset % 60))" cron -f
        wait_until $((attempt + 15)) test "$memory" -nt "$CLUSTER/tick" && break
        daemon_stop cron
    done
    wait_until 60 has_no_children
    daemon_stop cron
    [[ $memory -nt $CLUSTER/tick ]] || fail "cron never ran the check"
    output=$(<"$MAIL")
}

has_saved_since() {
    (($(slurm-statecheck --json | jq .saved) > $1))
}

@test "cron: silent while all is well, and keeping a snapshot" {
    local job
    job=$(submit --job-name=victim --wrap 'srun sleep 600')
    wait_until 60 has_steps "$job"
    wait_until 60 sh -c "slurm-statecheck dump | grep -q victim"
    cron_tick
    assert_silent
    run slurm-statecheck dump /var/lib/slurm-statecheck/test/snapshot-*
    assert_output_has victim
    run slurm-statecheck diff
    assert_output_has "Since /var/lib/slurm-statecheck/test/snapshot-"
}

@test "cron: one mail for the ticket's record, which the running controller holds and saves" {
    local job started
    controller_stop
    job=$(job_named victim)
    remove_resources "$job"
    survives_missing_resources || skip "this Slurm does not start on such a record"
    started=$(date +%s)
    controller_start
    wait_until 60 sh -c "sleep 1; sbatch --hold --wrap true"
    wait_until 60 has_saved_since "$started"
    cron_tick
    assert_output_has "To: root"
    assert_output_has "Changed: the saved state is"
    assert_output_has "job-resources-missing"
    assert_output_has "$job \"victim\""
    cron_tick
    assert_silent
}

@test "cron: one mail on recovery" {
    ! daemon_has_ended slurmctld || skip "the controller never ran on the record"
    slurm_at_least 20.11.6 || skip "ending the job would crash this Slurm"
    scancel --name=victim
    wait_until 90 slurm-statecheck
    cron_tick
    assert_output_has "Recovered"
    cron_tick
    assert_silent
}

@test "a controller that has stopped saving is news" {
    ! daemon_has_ended slurmctld || controller_start -c
    kill -STOP "$(daemon_pid slurmctld)"
    poke 27 '\x60\0\0\0' # the time of the save
    touch -d '-1 hour' "$CLUSTER/slurmctld.pid"
    run slurm-statecheck watch
    assert_output_has "Changed: the saved state is warning (controller-not-saving)"
}

@test "on a hung file system it gives up, says so once, and piles nothing up" {
    hang_state
    local watch=(slurm-statecheck watch --memory "$CLUSTER/hung.json" --timeout 1 "$HUNG/state")
    run "${watch[@]}"
    assert_status 3
    assert_output_has "gave up after 1 second"
    run "${watch[@]}" --prometheus "$CLUSTER/hung.prom"
    assert_status 3
    assert_silent
    grep -qx 'slurm_statecheck_verdict 3' "$CLUSTER/hung.prom"
    assert_equal "$(pgrep --count --runstates D --full "$CLUSTER/hung.json")" 1
    run slurm-statecheck --monitoring --timeout 1 "$HUNG/other"
    assert_status 3
    assert_output_has "STATECHECK UNKNOWN"
}

@test "it does not overlap itself" {
    hang_state
    local memory=$CLUSTER/overlap.json
    spawn first slurm-statecheck watch --memory "$memory" --timeout 600 "$HUNG/state"
    wait_until 30 pgrep --parent "$(daemon_pid first)"
    run slurm-statecheck watch --memory "$memory" "$CLUSTER/absent"
    assert_status 3
    assert_silent
    [[ ! -s $memory ]]
    daemon_stop first
}

@test "snapshots leave room on their disk, and a full disk does not make it repeat itself" {
    local disk=$CLUSTER/small
    mkdir "$disk"
    mount -t tmpfs -o size=1m,mode=700 tmpfs "$disk"
    use_state 22.05
    run slurm-statecheck watch --memory "$disk/memory" --snapshots 1 --snapshot-dir "$disk" "$STATE"
    assert_output_has "no snapshots are being taken"
    assert_equal "$(ls -A "$disk")" $'memory\nmemory.last-save'
    run cp /dev/zero "$disk/filler"
    use_damage invalid-job-state
    run slurm-statecheck watch --memory "$disk/memory" "$STATE"
    assert_output_has Changed
    run slurm-statecheck watch --memory "$disk/memory" "$STATE"
    assert_silent
}
