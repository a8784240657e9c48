# Capture under proctrack/cgroup and task/cgroup.
load capture

setup_file() {
    CLUSTER_CGROUPS=1 CLUSTER_NODES=1 capture_cluster_start
}

teardown_file() {
    cgroups_remove
}

setup() {
    capture_setup
}

jobs_have_no_cgroups() {
    [[ -z $(cgroups_find -name 'job_*' -o -name 'step_*') ]]
}

@test "the watchers stay out of the job's cgroups, which Slurm then removes" {
    start_held_batch 'exec victim segfault'
    run pgrep --exact crashlog-watch
    assert_status 0
    for pid in "${lines[@]}"; do
        run cat "/proc/$pid/cgroup"
        refute_output_has /job_
        refute_output_has /step_
    done
    release_batch
    finish_batch FAILED
    assert_records 'map(.signal)' '["SIGSEGV"]'
    assert_nodes_are_up
    if ! cgroups_are_v2 || cgroups_use_the_real_root; then
        wait_until 60 jobs_have_no_cgroups
    fi
}

@test "BPF names the child that a memory limit killed, with its peak and the limit" {
    needs_bpf
    job srun --mem=64 sh -c 'victim grow; true'
    assert_records 'map([.cause, .process_name, .limits.cgroup_memory, .peak_memory > 48 * 1048576])' \
        "[[\"out-of-memory\",\"victim\",$((64 << 20)),true]]"
}

has_a_record() {
    [[ $(crashlog_list "$JOB" | jq '.crashes | length') != 0 ]]
}

@test "workers that together fill the limit are named, and no leak is suggested" {
    needs_bpf
    start_batch 'victim workers 8 35' --mem=150
    wait_until 60 has_a_record
    touch "$WORK/finish"
    finish_batch 'COMPLETED|OUT_OF_MEMORY'
    assert_output_has "The largest were worker ("
    assert_output_has "Run fewer processes or workers at once"
    refute_output_has leak
    assert_records '.[0].memory_use | [.other_processes >= 4, (.largest[:2][] | .name, .resident > 30 * 1048576)]' \
        '[true,"worker",true,"worker",true]'
    run slurm-crashlog info "$JOB"
    assert_output_has "The largest were worker ("
}

@test "files in tmpfs are shown when they fill most of the limit" {
    needs_bpf
    install -d -m 1777 /run/scratch # /run is a tmpfs of the test's own
    # The file outlives the job, because the watcher measures a moment after the kill.
    job srun --mem=100 sh -c 'head -c 70M /dev/zero >/run/scratch/data; victim grow; true'
    rm /run/scratch/data
    assert_output_has "its files in tmpfs, such as /dev/shm, took "
    assert_output_has "Keep less there"
    assert_records 'map(.memory_use.shared / 1048576 | . > 65 and . < 75)' '[true]'
}

@test "the exit status tells a task that a memory limit killed from one that was just killed" {
    crashlog_configure capture=exit
    job srun --mem=64 victim grow
    assert_records 'map([.cause, .limits.cgroup_memory])' "[[\"out-of-memory\",$((64 << 20))]]"
    job srun --mem=64 sh -c 'kill -KILL $$'
    assert_records length 0
}

@test "what Slurm kills at the end of a step or on scancel is no crash" {
    needs_bpf
    job srun sh -c 'setsid sleep 600 >/dev/null 2>&1 &'
    assert_records length 0
    start_held_batch true
    scancel --signal=KILL "$JOB"
    finish_batch CANCELLED
    assert_records length 0
}

@test "a login that pam_slurm_adopt puts in the extern step is the job's, with its children" {
    [[ $SLURM_PREFIX == /usr ]] || skip "the PAM module belongs to the system's Slurm"
    skip_unless "pam_slurm_adopt is not installed" test -e /lib/security/pam_slurm_adopt.so
    needs_bpf
    printf '%s\n' "auth sufficient pam_rootok.so" "session required pam_permit.so" \
        "account required /lib/security/pam_slurm_adopt.so service=su nodename=cn1" | overlay_file /etc/pam.d/su
    start_held_batch true
    run su alice -c "$CLUSTER/bin/victim segfault; true"
    assert_status 0
    release_batch
    assert_records 'map([.step_id, .frames[0].function])' '[["extern","write_to_null"]]'
}
