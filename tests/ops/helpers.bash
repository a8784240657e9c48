# What the tests of the gate, the health check and the shipped files share.
# shellcheck disable=SC2034 # the tests use these variables

# shellcheck source=../statecheck/helpers.bash
source "${BASH_SOURCE[0]%/*}/../statecheck/helpers.bash"

# use_damage CASE: puts a damaged job_state of 22.05 into $STATE.
use_damage() {
    cp "$CORPUS/22.05/basic/damaged/$1.job_state" "$STATE/job_state"
}

use_healthy_jobs() {
    cp "$CORPUS/22.05/basic/state/job_state" "$STATE/job_state"
}

# render FILE BINDIR: etc/FILE as it is installed when the commands are in BINDIR.
render() {
    sed "s|@bindir@|$2|g" "$SOURCE_DIR/etc/$1.in"
}

# pre_start_script [BINDIR]: the shell command of the drop-in, with systemd's $$ undone.
pre_start_script() {
    render slurm-statecheck-gate.conf "${1:-$BUILD_DIR}" |
        sed -n "s|^ExecStartPre=/bin/sh -c '\(.*\)'\$|\1|p" | sed 's/\$\$/$/g' | grep .
}

# hang_state: mounts at $HUNG a file system whose every look-up takes an hour. Live files only.
hang_state() {
    local server=$BUILD_DIR/tests/statecheck/unreliable-fs
    skip_unless "needs FUSE, and libfuse3 at build time" test -c /dev/fuse -a -x "$server"
    HUNG=$CLUSTER/hung-$BATS_TEST_NUMBER
    mkdir "$HUNG"
    spawn fuse "$server" "$CLUSTER/state" "$HUNG" 0 3600000
    wait_until 30 grep -F " $HUNG " /proc/self/mounts
}

unhang_state() {
    [[ ! -e $CLUSTER/pid/fuse ]] || daemon_stop fuse KILL
}

assert_silent() {
    [[ -z $output ]] || fail "expected no output, got: $output"
}
