# For the tests of rehearsals at the site of site.bash.
# shellcheck disable=SC2154 # bats' `run` sets $output

# shellcheck source=site.bash
source "${BASH_SOURCE[0]%/*}/site.bash"

# The machine may be very busy, and that is no hang.
PATIENCE=(--hang-after 120)

# rehearse [OPTION...]: as root, with JSON in $output.
rehearse() {
    run slurm-statecheck rehearse --json "${PATIENCE[@]}" "$@"
}

# shellcheck disable=SC2120 # the options are optional
rehearse_as_slurm() {
    skip_unless "needs user namespaces" as_user slurm unshare --user --map-root-user true
    run as_user slurm slurm-statecheck rehearse --json "${PATIENCE[@]}" "$@"
}

conf() {
    printf '%s\n' "$@" >>"$SLURM_CONF"
}

# lua LINE...: what job_submit.lua does when it is loaded.
lua() {
    printf '%s\n' "$@" >>"$CLUSTER/job_submit.lua"
}

assert_clean_start() {
    assert_json '[.rehearsal.outcome, .rehearsal.exercised, [.findings[] | select(.found_by == "rehearsal").code]]' \
        '["starts",true,[]]'
}

assert_finding() {
    assert_json "any(.findings[]; .code == \"$1\")" true
}

# assert_refusal WORDS
assert_refusal() {
    assert_status 2
    assert_json .rehearsal.outcome refuses
    assert_finding rehearsal-refused
    [[ $(jq --raw-output .rehearsal.message <<<"$output") == *"$1"* ]] || fail "slurmctld did not say: $1"
}
