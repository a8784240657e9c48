#!/usr/bin/env bats
# repair --in-place and undo, on a directory that no controller has.

load helpers

setup() {
    use_state 22.05 job-state-hole
    remove_old_copies
    settle
}

in_place() {
    run slurm-statecheck repair --in-place "$@" "$STATE"
    settle
}

undo() {
    run slurm-statecheck undo "$@" "$STATE"
    settle
}

@test "it gives what --output gives, keeps owners and modes, and undo restores all" {
    chmod 640 "$STATE/job_state"
    ((EUID != 0)) || chown -R 4321:4322 "$STATE"
    local before mode
    before=$(listing "$STATE") mode=$(stat -c '%u:%g %a' "$STATE/job_state")
    repair_to_out
    in_place
    assert_status 0
    assert_output_has "slurm-statecheck undo $STATE"
    assert_same_tree "$STATE" "$OUT"
    assert_equal "$(stat -c '%u:%g %a' "$STATE/job_state")" "$mode"
    undo
    assert_status 0
    assert_equal "$(listing "$STATE")" "$before"
    undo
    assert_status 3
    assert_output_has "no repair"
}

@test "it keeps the SELinux label" {
    local set='import os, sys; os.setxattr(sys.argv[1], "security.selinux", b"system_u:object_r:slurm_t:s0\0")'
    python3 -c "$set" "$STATE/job_state" 2>/dev/null || skip "no label can be set here"
    in_place
    assert_status 0
    python3 -c 'import os, sys; assert b"slurm_t" in os.getxattr(sys.argv[1], "security.selinux")' "$STATE/job_state"
}

@test "the backup is private, and holds state files only" {
    touch "$STATE/jwt_hs256.key" "$STATE/core.1234"
    cp "$STATE/job_state" "$BATS_TEST_TMPDIR/damaged"
    in_place
    cmp "$BATS_TEST_TMPDIR/damaged" "$STATE".repairs/0001-*/before/job_state
    assert_equal "$(stat -c %a "$STATE.repairs")" 700
    assert_equal "$(find "$STATE.repairs" -name 'jwt*' -o -name 'core*')" ""
    [[ -s $(echo "$STATE".repairs/0001-*/lost+found/job.5/script) ]]
}

@test "a healthy state is not touched, and gets no backup" {
    use_state 22.05
    settle
    local inode
    inode=$(stat -c %i "$STATE/job_state")
    in_place
    assert_status 0
    assert_equal "$(stat -c %i "$STATE/job_state")" "$inode"
    assert_same_tree "$CORPUS/22.05/basic/state" "$STATE"
    [[ ! -e $STATE.repairs ]]
}

@test "undo goes back one repair at a time, from --backup-dir" {
    local first second
    first=$(listing "$STATE")
    in_place --backup-dir "$OUT"
    second=$(listing "$STATE")
    in_place --backup-dir "$OUT" --drop-job 15
    undo --backup-dir "$OUT"
    assert_equal "$(listing "$STATE")" "$second"
    undo --backup-dir "$OUT"
    assert_equal "$(listing "$STATE")" "$first"
}

@test "it follows no link" {
    local name before
    for name in job_state hash.5; do
        mv "$STATE/$name" "$OUT"
        ln -s "$OUT" "$STATE/$name"
        before=$(listing "$BATS_TEST_TMPDIR")
        in_place
        assert_status 3
        assert_output_has "$name is a symbolic link"
        assert_equal "$(listing "$BATS_TEST_TMPDIR")" "$before"
        rm "$STATE/$name"
        mv "$OUT" "$STATE/$name"
    done
    echo private-words >"$OUT"
    ln -sf "$OUT" "$STATE/hash.5/job.5/script"
    in_place
    assert_status 0
    run grep -r private-words "$STATE.repairs" "$OUT"
    assert_equal "$output" "$OUT:private-words"
}

@test "it refuses a backup or a lost+found within the state, and a lone file" {
    in_place --backup-dir "$STATE/backups"
    assert_status 3
    in_place --lost-found "$STATE/lost"
    assert_status 3
    run slurm-statecheck repair --in-place "$STATE/job_state"
    assert_status 3
    assert_output_has "--output"
}

@test "it refuses a fresh heartbeat, and not a stale one" {
    heartbeat_at() {
        printf '%b' "$(printf '%016x%016x' "$1" 1 | sed 's/../\\x&/g')" >"$STATE/heartbeat"
        settle
    }
    heartbeat_at "$(date +%s)"
    in_place --controllers-stopped
    assert_status 3
    assert_output_has "wrote the heartbeat"
    heartbeat_at $(($(date +%s) - 120))
    in_place
    assert_status 0
}

@test "it refuses while another repair is at work" {
    pause_a_repair fsync:when=2
    run slurm-statecheck repair --in-place "$STATE"
    local second=$status:$output
    resume_the_repair
    assert_status 0
    [[ $second == 3:*"another repair or undo"* ]]
}

@test "it looks at the files again before it replaces them" {
    pause_a_repair fsync:when=2
    cp "$CORPUS/22.05/basic/state/job_state" "$STATE/job_state"
    resume_the_repair
    assert_status 3
    assert_output_has "still changing"
    assert_same_tree -x '*.old' "$CORPUS/22.05/basic/state" "$STATE"
    [[ ! -e $STATE.repairs ]]
}

@test "the gate stops a start while a repair is running, whatever was accepted" {
    use_state 22.05
    settle
    pause_a_repair fsync:when=2 --drop-job 15
    run slurm-statecheck --gate "$STATE"
    local gate=$status:$output
    resume_the_repair
    [[ $gate == 2:*"a repair is running"* && $gate != *SLURM_STATECHECK_ACCEPT* ]]
    slurm-statecheck --gate "$STATE"
}

@test "a killed repair stops the gate until it is finished, from the backup that it used" {
    use_state 22.05
    settle
    pause_once_job_state_is_replaced --drop-job 15 --backup-dir "$OUT.backups"
    resume_the_repair KILL
    run slurm-statecheck --gate "$STATE"
    assert_status 2
    assert_output_has repair-unfinished
    in_place
    assert_status 3
    assert_output_has "add --backup-dir $OUT.backups"
    in_place --drop-job 15 --backup-dir "$OUT.backups"
    assert_status 0
    slurm-statecheck "$STATE"
}

# backup-1.tar.xz was written by the first release, for the state that setup() makes. Only the path
# in its manifest was changed.
@test "undo takes back a repair whose backup has format 1" {
    local before
    before=$(listing "$STATE")
    tar -xf "$BATS_TEST_DIRNAME/backup-1.tar.xz" --no-same-owner -C "$STATE/.."
    sed -i "s|/STATE|$(realpath "$STATE")|" "$STATE".repairs/*/manifest.json
    cp "$STATE".repairs/*/after/job_state "$STATE"
    rm -r "$STATE/hash.5/job.5"
    settle
    undo
    assert_status 0
    assert_equal "$(listing "$STATE" | grep '^[0-9]')" "$(grep '^[0-9]' <<<"$before")"
    [[ -e $(echo "$STATE".repairs/*/undone) ]]
}
