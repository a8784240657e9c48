# Steps whose slurmstepd runs in the job's own user and pid namespaces, where bpf() is refused.
# A Slurm that has namespace/linux puts them there. For any other, a wrapper of slurmstepd does.
load capture

has_namespace_plugin() {
    [[ -e $SLURM_PREFIX/lib/slurm/namespace_linux.so && -e $SLURM_PREFIX/lib/slurm/serializer_yaml.so ]]
}

setup_file() {
    if has_namespace_plugin; then
        cat >"$CLUSTER/namespace.yaml" <<END
defaults:
  auto_base_path: true
  base_path: $CLUSTER/private
  clone_ns_flags: [CLONE_NEWPID, CLONE_NEWUSER, CLONE_NEWNS]
END
        CLUSTER_NODES=1 CLUSTER_PRIVATE_TMP=1 capture_cluster_start NamespaceType=namespace/linux
        return
    fi
    CLUSTER_NODES=1 capture_cluster_start
    cp "$SLURM_PREFIX/sbin/slurmstepd" "$CLUSTER/bin"
    overlay_file "$SLURM_PREFIX/sbin/slurmstepd" <<END
#!/bin/sh
[ -e $CLUSTER/enter ] || exec $CLUSTER/bin/slurmstepd "\$@"
exec nsenter --target=\$(cat $CLUSTER/enter) --user --pid --mount $CLUSTER/bin/slurmstepd "\$@"
END
    chmod +x "$CLUSTER/etc/slurmstepd"
    spawn namespaces unshare --user --pid --fork --mount-proc sleep infinity
    wait_until 30 pgrep --parent "$(daemon_pid namespaces)" --exact sleep
    pgrep --parent "$(daemon_pid namespaces)" >"$CLUSTER/pid/init"
    echo 0 0 4294967295 >"/proc/$(daemon_pid init)/uid_map"
    echo 0 0 4294967295 >"/proc/$(daemon_pid init)/gid_map"
}

setup() {
    capture_setup
    needs_bpf
}

# start_job SCRIPT: the job is running, and at release_batch runs SCRIPT as a step in its namespaces.
start_job() {
    rm -f "$CLUSTER/enter"
    start_held_batch "srun sh -c 'readlink /proc/self/ns/user; $1'"
    has_namespace_plugin || cp "$CLUSTER/pid/init" "$CLUSTER/enter"
}

finish_job() {
    finish_batch COMPLETED
    assert_output_has user:
    refute_output_has "$(readlink /proc/self/ns/user)"
}

doctor_says() {
    slurm-crashlog doctor --node-only --json | jq --raw-output '.checks[] | select(.check == "steps") | "\(.status): \(.message)"'
}

@test "a script's child has its record and its backtrace, and so has the next job's" {
    for _ in first second; do
        rm -f "$WORK"/{gate,started}
        start_job 'victim segfault; exit 0'
        release_batch
        finish_job
        assert_output_has write_to_null
        assert_records 'map([.layer, .frames[0].function])' '[["bpf","write_to_null"]]'
    done
    [[ $(doctor_says) == ok:* ]]
}

@test "a watcher there holds no link, so it can never be the one that detaches a program" {
    start_job 'touch inside; read line <gate'
    release_batch
    wait_until 60 test -e "$WORK/inside"
    local pid inside=0
    for pid in $(pgrep --exact --runstates D,R,S crashlog-watch); do
        [[ $(readlink "/proc/$pid/ns/pid") != "$(readlink /proc/self/ns/pid)" ]] || continue
        inside=$((inside + 1))
        grep -qs ^map_id: "/proc/$pid"/fdinfo/*
        assert_equal "$(grep -hsE '^(link|prog)_id:' "/proc/$pid"/fdinfo/*)" ""
    done
    ((inside > 0))
    release_batch
    finish_job
}

@test "a step that gets a lesser layer is in the log, in doctor and in the metrics, and harms no other" {
    start_job 'victim segfault; exit 0'
    rm /run/crashlog/maps-*
    release_batch
    finish_job
    grep "this step has only capture=exit, which is less than the node has" "$CLUSTER/log/slurmd.cn1.log"
    [[ $(doctor_says) == "warning: slurmd has capture=bpf, but since its start 1 step had less. The latest was of job $JOB,"* ]]
    slurm-crashlog doctor --node-only --prometheus="$WORK/node.prom"
    grep -x 'slurm_crashlog_node_lesser_layer_steps 1' "$WORK/node.prom"

    rm -f "$CLUSTER/enter"
    batch 'victim segfault; exit 0'
    assert_records 'map(.layer)' '["bpf"]'
}
