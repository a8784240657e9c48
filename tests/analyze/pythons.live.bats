# Every version of Python, from what install-pythons has put in $PYTHONS. See `make check-pythons`.
# shellcheck disable=SC2154 # jobs.bash sets $report

load python

setup_file() {
    # The job's user may not be able to reach the build directory.
    mkdir -p "$CLUSTER/pythons"
    mount --bind "${PYTHONS:?}" "$CLUSTER/pythons"
    CLUSTER_CGROUPS=1 CLUSTER_NODES=1 analyze_cluster_start
}

teardown_file() {
    cgroups_remove
}

setup() {
    capture_setup
    needs_bpf
}

python_of() {
    echo "$CLUSTER/pythons/$1/bin/python"
}

check_version() {
    local python mode
    python=$(python_of "$1")
    for mode in fault abort handled generator callback constructor recursion names long thread forked spawned; do
        python_fails "$python" $mode
    done
    python_is_killed "$python" leak
    python_is_killed "$python" thread_leak
    crashlog_configure capture=exit
    CORE_LIMIT=unlimited python_fails "$python" generator
}

@test "Python 3.6" {
    check_version 3.6
}

@test "Python 3.7" {
    check_version 3.7
}

@test "Python 3.8" {
    check_version 3.8
}

@test "Python 3.9" {
    check_version 3.9
}

@test "Python 3.10" {
    check_version 3.10
}

@test "Python 3.11" {
    check_version 3.11
}

@test "Python 3.12" {
    check_version 3.12
}

@test "Python 3.13" {
    check_version 3.13
}

@test "Python 3.14" {
    check_version 3.14
}

@test "a copy of Python in a virtual environment, and a libpython under another program's name" {
    local prefix=$CLUSTER/pythons/3.12
    "$prefix/bin/python" -m venv --copies --without-pip "$WORK/venv"
    python_fails "$WORK/venv/bin/python" fault
    build cc embed.c simulator -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lpython3.12
    PYTHONHOME=$prefix python_fails simulator forked
}

@test "a free-threaded Python gives the native frames, and says why there are no others" {
    step "$(python_of free-threaded)" -c 'import ctypes; ctypes.string_at(8)'
    assert_crash '[.script_frames, (.frames | length > 5)]' '[[],true]'
    assert_reported "free-threaded build"
}

@test "pystack finds the same frames in the core" {
    CORE_LIMIT=unlimited python_fails "$(python_of 3.12)" generator
    local ours core start=$EPOCHREALTIME
    ours=$(jq -r '.crashes[0].script_frames | reverse[] | "\(.file) \(.line) \(.function)"' <<<"$output")
    core=$(jq -r '.crashes[0].core.path' <<<"$output")
    run "$(python_of pystack)" -m pystack --no-color core "$core" "$(python_of 3.12)"
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "# pystack took %.2f s\n", end - start }' >&3
    assert_equal "$(sed -nE 's/.*File "(.*)", line ([0-9]+), in /\1 \2 /p' <<<"$output")" "$ours"
}

@test "a PyTorch DataLoader's worker that the kernel kills names the user's line" {
    install -m 644 "$SAMPLES/train.py" "$WORK"
    "$(python_of torch)" -c 'import torch' # so that the job is not charged for the libraries' pages
    step --mem=800 "$(python_of torch)" train.py
    assert_crash .cause out-of-memory
    assert_reported "in __getitem__ at train.py:$(marked_line train.py LEAK)"
}
