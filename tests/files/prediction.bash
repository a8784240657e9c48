# Sets what slurm-statecheck predicts beside what the real slurmctld does.
# shellcheck disable=SC2154 # bats' `run` sets $output

# Stops the controller, and keeps its state and slurm.conf for `restore`.
keep() {
    controller_stop
    cp -R "$CLUSTER/state" "$CLUSTER/saved"
    cp "$SLURM_CONF" "$CLUSTER/saved.conf"
}

restore() {
    daemon_stop slurmctld KILL
    find "$CLUSTER/state" -mindepth 1 -delete
    cp -R "$CLUSTER/saved/." "$CLUSTER/state"
    cp "$CLUSTER/saved.conf" "$SLURM_CONF"
}

# predict [SLURMCTLD-OPTION]: checks a copy, so that the surroundings are not judged.
predict() {
    rm -rf "$CLUSTER/copy"
    cp -R "$CLUSTER/state" "$CLUSTER/copy"
    run slurm-statecheck --json --conf "$SLURM_CONF" --target "$(slurm_version)" \
        --slurmctld-options="$*" "$CLUSTER/copy"
}

# assert_start_as_predicted CODE [SLURMCTLD-OPTION]
assert_start_as_predicted() {
    predict "${@:2}"
    assert_json '[.findings[].code] | unique | join(" ")' "$1"
    if [[ $output =~ refuses-to-start|\"crashes\" ]]; then
        controller_spawn "${@:2}"
        wait_until 40 daemon_has_ended slurmctld
    else
        controller_start "${@:2}"
    fi
}
