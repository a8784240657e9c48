#!/usr/bin/env bats
# Jobs that Slurm confines with a memory cgroup and a private /tmp.

load python

setup_file() {
    mkdir -p "$CLUSTER/private/cn1"
    CLUSTER_CGROUPS=1 CLUSTER_PRIVATE_TMP=1 CLUSTER_NODES=1 analyze_cluster_start JobContainerType=job_container/tmpfs
}

teardown_file() {
    cgroups_remove
}

setup() {
    capture_setup
    needs_bpf
}

@test "an HDF5 writer grows until the kernel kills it" {
    build_with_hdf5 hdf5-writer
    # Code that the job itself brings into the page cache counts against its limit. The kernel
    # then drops and rereads it for minutes, and kills nothing.
    ldd "$CLUSTER/bin/hdf5-writer" | grep -o '/[^ ]*' | xargs cat >/dev/null
    script 'hdf5-writer; true' --mem=100
    assert_crash '[.cause, .signal, .executable, .limits.cgroup_memory]' \
        "[\"out-of-memory\",\"SIGKILL\",\"$CLUSTER/bin/hdf5-writer\",$((100 << 20))]"
    assert_crash ".peak_memory > $((80 << 20))" true
    assert_reported "hdf5-writer crashed"
    assert_reported "its cgroup memory limit of 100.0 MiB"
}

@test "a Python that the kernel kills names the line that allocates, in whichever thread" {
    needs_command /usr/bin/python3
    python_is_killed /usr/bin/python3 leak
    python_is_killed /usr/bin/python3 thread_leak
}

@test "a core in the job's private /tmp is marked as going with the job" {
    needs_core_files
    CORE_LIMIT=unlimited script 'cd /tmp; cp "$(command -v crash)" built; ./built null; true'
    assert_stack 'store write_to null main *'
    assert_crash .core.temporary true
    assert_reported "which Slurm deletes when the job ends"
    assert_reported --crashlog-cores=DIR
}

@test "on request it is kept, with the program that the job built there" {
    needs_core_files
    CORE_LIMIT=unlimited script 'cd /tmp; cp "$(command -v crash)" built; ./built null; true' \
        --crashlog-cores="$WORK/kept"
    assert_crash '[.core.status, .core.temporary]' '["present",false]'
    local core program
    core=$(jq -r '.crashes[0].core.path' <<<"$output")
    program=$(jq -r '.crashes[0].modules[].copy // empty' <<<"$output")
    assert_equal "${core%/*/*}" "$WORK/kept"
    assert_equal "$(stat -c %U "$core")" alice
    cmp "$program" "$CLUSTER/bin/crash"
    needs_command gdb
    run gdb --batch -ex backtrace "$program" "$core"
    assert_output_has "crash.c:$(marked_line crash.c FAULT)"
}
