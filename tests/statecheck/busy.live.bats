#!/usr/bin/env bats
# Checks beside a controller that is hard at work raise no alarm. `make check-busy` runs a long one.

load ../harness/cluster
[[ -z ${WITH_SLURMDBD:-} ]] || load ../data/profiles/database

# churn USER: submits, requeues and cancels jobs until $CLUSTER/stop exists.
churn() {
    local job
    until [[ -e $CLUSTER/stop ]]; do
        submit_as "$1" --array=1-4 --wrap 'srun true' >/dev/null
        submit_as "$1" --nodes=2 --wrap 'srun sleep 1 & srun --ntasks=1 --overlap true; wait' >/dev/null
        submit_as "$1" --wrap true --ntasks=1 : --ntasks=1 >/dev/null
        as_user "$1" scancel "$(submit_as "$1" --hold --wrap true)"
        job=$(submit_as "$1" --wrap 'sleep 3')
        sleep 1
        scontrol requeue "$job"
        as_user "$1" scancel --state=PENDING --user="$1"
    done
}

submit_as() {
    as_user "$1" sbatch --parsable --output=/dev/null "${@:2}"
}

setup_file() {
    local user
    cluster_prepare
    if [[ -n ${WITH_SLURMDBD:-} ]]; then
        cluster_configure MinJobAge=2 AccountingStorage{Type=accounting_storage/slurmdbd,Host=127.0.0.1} \
            AccountingStorageEnforce=associations,qos PriorityType=priority/multifactor
        database_start
        manage add cluster test
        manage add account science
        manage add user alice,bob account=science
    else
        cluster_configure MinJobAge=2
    fi
    controller_start
    nodes_start
    for user in alice bob; do
        spawn "churn-$user" bash -c "$(declare -f churn submit_as as_user); churn $user"
    done
    wait_until 60 test -s "$CLUSTER/state/job_state"
}

# check_repeatedly COMMAND...: until it has run CHECKS times and seen more than one save.
check_repeatedly() {
    local report=$BATS_TEST_TMPDIR/report count=0 deadline=$((SECONDS + 3000))
    local -A saves=()
    while ((count++ < ${CHECKS:-50} || ${#saves[@]} < 2)); do
        "$@" --json >"$report" || fail "check $count: $(<"$report")" || return
        [[ $(<"$report") =~ \"saved\":\ ([0-9]+) ]] && saves[${BASH_REMATCH[1]}]=seen
        ((SECONDS < deadline)) || fail "the controller saved only ${#saves[@]} times" || return
        sleep 0.05
    done
    echo "# $((count - 1)) checks over ${#saves[@]} saves" >&3
}

@test "checks of the live state give no warning" {
    check_repeatedly slurm-statecheck
}

@test "nor do checks that take the changing directory for a copy" {
    check_repeatedly env -u SLURM_CONF slurm-statecheck "$CLUSTER/state"
}

@test "the controller really was busy, and purging jobs" {
    (($(sdiag | awk '/Jobs submitted/ { print $3 }') > 10))
    (($(sdiag | awk '/Jobs canceled/ { print $3 }') > 0))
}
