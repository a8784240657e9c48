#!/usr/bin/env bats
# The rows of refused-configurations.tsv, and seeded edits. Each row is an edit in a copy of the
# corpus's `basic` case, at which the named slurmctld exits or crashes.

load helpers
load ../harness/corpus

setup_file() {
    cluster_prepare
    mkdir -p /srv 2>/dev/null && mount -t tmpfs tmpfs /srv
}

# Prints "starts", "refuses" or "crashes".
start_really() {
    local status=0
    mkdir -p /srv/cluster/log
    rm -rf /srv/cluster/state && cp -R state /srv/cluster
    timeout --signal=KILL 60 slurmctld -D -f "$PWD/slurm.conf" >real.out 2>&1 3>&- &
    wait_until 60 has_settled $!
    if ! has_ended $!; then
        sleep 1
        kill $! 2>/dev/null || true
    fi
    wait $! || status=$?
    case $status in
    0 | 143) echo starts ;;
    1) echo refuses ;;
    *) echo crashes ;;
    esac
}

has_settled() {
    grep -q "Running as primary" real.out || has_ended "$1"
}

@test "each row of this release is critical, and each of another is judged as this slurmctld does" {
    local release name controller outcome edit expected faults=()
    release=$(slurm_version | cut -d. -f1,2)
    while IFS=$'\t' read -r name controller outcome edit; do
        [[ $controller == "$release".* || -n ${ALL_ROWS:-} ]] || continue
        cd "$BATS_TEST_TMPDIR"
        corpus_case "$release" healthy case
        cd case
        eval "$edit"
        expected=${outcome/fatal/refuses}
        expected=${expected/crash/crashes}
        [[ $controller == "$release".* ]] || expected=$(start_really)
        rehearse --conf slurm.conf state </dev/null
        outcome=$(jq --raw-output '"\(.rehearsal.outcome) \(.verdict)"' <<<"$output")
        echo "# $name: slurmctld $expected; rehearsal $outcome" >&3
        [[ $outcome == "$expected critical" || $outcome == "starts "* && $expected == starts ]] ||
            faults+=("$name")
    done < <(tail -n +2 "$BATS_TEST_DIRNAME/refused-configurations.tsv")
    assert_equal "${faults[*]}" ""
}
