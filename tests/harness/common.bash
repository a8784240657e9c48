# Loaded by every bats file: where things are, and assertions that say what went wrong.
# shellcheck disable=SC2154 # bats' `run` sets $output and $status

# A second load would put the build tree before a cluster's own programs in PATH.
[[ -z ${common_is_loaded:-} ]] || return 0
common_is_loaded=1

SOURCE_DIR=$(realpath "${BASH_SOURCE[0]%/*}/../..")
export SOURCE_DIR
export PATH=${BUILD_DIR:?name the build directory, or use make check}:$PATH
export TZ=UTC LC_ALL=C.UTF-8
# A status that no command of ours uses, so that a sanitizer's report cannot pass for a verdict.
export ASAN_OPTIONS=exitcode=99${ASAN_OPTIONS:+:$ASAN_OPTIONS} UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# skip_unless REASON COMMAND...: skips the test if COMMAND fails. In CI it fails instead.
skip_unless() {
    "${@:2}" >/dev/null 2>&1 && return
    [[ -z ${CI:-} ]] || fail "may not be skipped in CI: $1" || return
    skip "$1"
}

needs_root() {
    skip_unless "needs root" test "$EUID" -eq 0
}

needs_command() {
    skip_unless "$1 is not installed" command -v "$1"
}

# wait_until SECONDS COMMAND...: repeats COMMAND until it succeeds.
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "gave up after $1 s waiting for: ${*:2}" || return
        sleep 0.1
    done
}

has_ended() {
    ! kill -0 "$1" 2>/dev/null || [[ $(ps -o state= -p "$1") == Z ]]
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

assert_status() {
    ((status == $1)) || fail "expected exit status $1, got $status"
}

assert_output_has() {
    [[ $output == *"$1"* ]] || fail "the output lacks: $1"
}

refute_output_has() {
    [[ $output != *"$1"* ]] || fail "the output should not have: $1"
}

# assert_json FILTER EXPECTED: what jq makes of the last run's output.
assert_json() {
    assert_equal "$(jq --compact-output --raw-output "$1" <<<"$output")" "$2"
}
