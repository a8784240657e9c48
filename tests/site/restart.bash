# Puts a prediction to the real slurmctld. The state is made once, and each test starts from a copy.

# shellcheck source=../harness/cluster.bash
source "${BASH_SOURCE[0]%/*}/../harness/cluster.bash"

job_states() {
    squeue --noheader --states=all --array --format='%A %T' | sort -u
}

# Stops the controller, and keeps its state and configuration for restore_cluster.
keep_cluster() {
    job_states >"$CLUSTER/kept.jobs"
    controller_stop
    cp -a "$CLUSTER/state" "$CLUSTER/kept.state"
    cp "$SLURM_CONF" "$CLUSTER/kept.conf"
}

restore_cluster() {
    daemon_stop slurmctld KILL
    find "$CLUSTER/state" -mindepth 1 -delete
    cp -a "$CLUSTER/kept.state/." "$CLUSTER/state"
    cp "$CLUSTER/kept.conf" "$SLURM_CONF"
}

# The test's own directory may well be on tmpfs.
statecheck() {
    slurm-statecheck --json --ignore state-filesystem-volatile "$@"
}

# codes [OPTION...]: the codes of the findings, on one line.
codes() {
    statecheck "$@" | jq -r '[.findings[].code] - ["state-filesystem-volatile"] | unique | join(" ")'
}

# Prints "refuses", or "starts" and the jobs that are harmed, with an R after each that is requeued.
predicted() {
    statecheck --slurmctld-options="$*" | jq -r '.findings |
        if any(.effect == "refuses-to-start") then "refuses" else
            map(select(.severity == "critical" and .job_id)) | group_by(.job_id) |
            map("\(.[0].job_id)" + if all(.effect == "requeues-jobs") then "R" else "" end) |
            ["starts"] + . | join(" ")
        end'
}

controller_has_answered() {
    daemon_has_ended slurmctld || { controller_has_settled && timeout 5 squeue; }
}

# The same, from starting slurmctld with these options.
observed() {
    local id log=$CLUSTER/log/slurmctld.out result=starts
    rm -f "$log"
    controller_spawn "$@"
    wait_until 60 controller_has_answered
    if daemon_has_ended slurmctld; then
        echo refuses
        return
    fi
    while read -r id _; do
        result+=" $id"
        [[ $(scontrol show job "$id") != *Restarts=1* ]] || result+=R
    done < <(job_states | comm -13 - "$CLUSTER/kept.jobs" | sort -n)
    echo "$result"
}

# assert_prediction CODES [OPTION...]: the check finds these codes, and slurmctld does as it says.
assert_prediction() {
    assert_equal "$(codes --slurmctld-options="${*:2}")" "$1" || return
    local prediction
    prediction=$(predicted "${@:2}")
    assert_equal "$prediction" "$(observed "${@:2}")" ||
        fail "$(grep -E 'error|fatal' "$CLUSTER/log/slurmctld.out" | tail -20)"
}

edit_conf() {
    sed -i -E "$1" "$SLURM_CONF"
}
