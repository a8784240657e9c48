# Jobs that say each time they run, for tests in which nothing may run twice.

# counted NAME [SBATCH-OPTION...]: prints the id of alice's job, which ends once NAME.end exists.
counted() {
    as_user alice sbatch --parsable --job-name="$1" "${@:2}" \
        --wrap "echo \$SLURM_JOB_ID >>$1.ran; $SLURM_PREFIX/bin/srun sh -c 'until test -e $1.end; do sleep 0.2; done'"
}

wait_until_it_runs() {
    wait_until 60 sh -c "squeue --noheader --steps --jobs=$1 --format=%i | grep -F $1.0" ||
        fail "$(tail "$CLUSTER"/log/slurm*.log "$CLUSTER/work/slurm-$1.out")"
}

# finish NAME ID
finish() {
    touch "$CLUSTER/work/$1.end"
    wait_for_job "$2" COMPLETED
}

# assert_runs NAME COUNT
assert_runs() {
    assert_equal "$1 ran $(wc -l 2>/dev/null <"$CLUSTER/work/$1.ran" || echo 0)" "$1 ran $2"
}
