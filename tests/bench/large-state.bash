# For benchmarks on a state of many held batch jobs, made from one that the controller saved.
# shellcheck disable=SC2154 # the caller sets $scratch

multiply=$BUILD_DIR/tests/bench/multiply-jobs

save_one_job() {
    local job
    cluster_prepare
    cluster_configure MaxJobCount=2000000
    controller_start
    job=$(submit --hold --wrap true)
    controller_stop
    mv "$CLUSTER/state/job_state" "$scratch/one.job_state"
    mv "$CLUSTER/state/hash.$((job % 10))/job.$job" "$scratch/job"
}

# make_state COUNT
make_state() {
    local state=$CLUSTER/state
    rm -rf "$state"/{job_state*,hash.*/*}
    "$multiply" "$scratch/one.job_state" "$state/job_state" "$1" 0 "$scratch/job" "$state"
    chmod 600 "$state/job_state"
    sync --file-system "$state"
}

# Prints the time to "Running as primary" and the peak memory, then kills it before it can save.
start_controller() {
    local start=${EPOCHREALTIME//[.,]/} pid
    exec 3< <(exec slurmctld -D 2>&1)
    pid=$!
    grep -q "Running as primary" <&3
    echo "$((${EPOCHREALTIME//[.,]/} - start)) $(awk '/VmHWM/ { print $2 }' "/proc/$pid/status")"
    kill -KILL "$pid"
    exec 3<&-
    wait "$pid" || true
}
