# What the tests of jobs that end without a crash share. Each node has a host name of its own, so
# that mpirun treats it as another machine.
# shellcheck disable=SC2034,SC2154 # the tests read $report; bats' `run` sets $output

# shellcheck source=../analyze/jobs.bash
source "${BASH_SOURCE[0]%/*}/../analyze/jobs.bash"

export CLUSTER_OWN_HOST_NAMES=1 TMPDIR=$CLUSTER/work
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_btl=self,tcp \
    OMPI_MCA_pml=ob1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none \
    OMPI_MCA_mpi_yield_when_idle=1

endings_cluster_start() {
    # srun waits for a step's last lines only that long, and an emulated machine is very slow.
    [[ -z ${TRIAGE_GUEST:-} ]] || set -- "${@/#KillWait=*/KillWait=60}"
    CLUSTER_NODES=${CLUSTER_NODES:-3} analyze_cluster_start "TmpFS=$CLUSTER/spool/%n" "$@"
    build cc waits.c waits -pthread
    ! command -v mpicc >/dev/null || build mpicc mpi-ranks.c mpi-ranks
    install -m 644 "$SAMPLES/pool.py" "$CLUSTER/bin"
}

has_pmix() {
    srun --mpi=list 2>&1 | grep pmix
}

needs_mpi() {
    needs_command mpicc
    skip_unless "this Slurm has no PMIx" has_pmix
}

# Older kernels need fentry for that, which the tests' pid namespace may rule out.
needs_exit_stacks() {
    [[ $("$BUILD_DIR/crashlog-bpf" --probe) != *"ends in exit"* ]] || skip "exits have no stack here"
}

# load_all JOB [KINDS]: leaves its records in $output, once every helper has ended.
load_all() {
    JOB=$1
    wait_for_job "$JOB" 'COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY'
    run crashlog_list "$JOB" --kind="${2:-all}"
    assert_status 0
}

# all_of step|script ARGUMENT...: as those, but with records of every kind.
all_of() {
    "$@"
    load_all "$JOB"
}

# start_ready SCRIPT [SBATCH-OPTION...]: sets $JOB, once the job has printed "ready".
start_ready() {
    start_batch "$@"
    wait_until 90 grep -q ready "$WORK/out"
}

# The job's output, with our wrapped lines joined.
load_report() {
    report=$(sed -z -E 's/\ncrashlog: {5}([^ t]|t[^h])/ \1/g' "${1:-$WORK/out}")
    echo "$report"
}

assert_matches() {
    [[ $1 =~ $2 ]] || fail "nothing matches: $2"
}

# Ranks that poll would take the processors from the tests that run beside these.
GENTLY='nice -n 19'
[[ -z ${TRIAGE_GUEST:-} ]] || GENTLY='nice -n 3' # or they would wait too long to take a signal
