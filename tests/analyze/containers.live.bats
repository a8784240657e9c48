# Real Apptainer, from conda-forge, in $APPTAINER_PREFIX. See `make check-containers`.
# shellcheck disable=SC2154 # jobs.bash sets $report

load jobs

RUNS=${RUNS:-20}

# A root with Debian's Python, and a program that the host does not have.
make_root() {
    local root=$1 library
    mkdir -p "$root"/{opt/tool,etc,tmp,proc,sys,dev,usr/{bin,lib,lib64}}
    ln -s usr/bin usr/lib usr/lib64 "$root"
    cc -O2 -g -pthread -o "$root/opt/tool/crash" "$SAMPLES/crash.c"
    cp --dereference /bin/sh /usr/bin/python3 "$root/usr/bin"
    cp -r "$(/usr/bin/python3 -c 'import os; print(os.path.dirname(os.__file__))')" "$root/usr/lib"
    ldd "$root"/usr/bin/* "$root"/usr/lib/python3*/lib-dynload/_ctypes.* | grep -oP '(?<=\s)/\S+(?= \()' | sort -u |
        while read -r library; do
            install -D "$library" "$root$library"
        done
    touch "$root"/etc/{passwd,group,hosts,resolv.conf,localtime}
}

setup_file() {
    mkdir -p "$CLUSTER/apptainer"
    mount --bind "${APPTAINER_PREFIX:?}" "$CLUSTER/apptainer"
    export PATH=$PATH:$CLUSTER/apptainer/bin
    # A node's udev lets every user open it. This one exists only in the test's mount namespace.
    mknod -m 666 /run/fuse c 10 229
    mount --bind /run/fuse /dev/fuse
    CLUSTER_NODES=1 analyze_cluster_start
    make_root "$CLUSTER/root"
    apptainer --silent build --sandbox "$CLUSTER/sandbox" "$CLUSTER/root"
    apptainer --silent build "$CLUSTER/tool.sif" "$CLUSTER/root"
    chmod a+rX "$CLUSTER/sandbox"
    local cpu
    for ((cpu = 0; cpu < 2 * $(nproc); cpu++)); do
        spawn "load$cpu" sh -c 'while :; do :; done'
    done
}

setup() {
    capture_setup
    needs_bpf
}

# always_reports TEXT ARGUMENT...: in every run of `apptainer exec`, which is not kept waiting.
always_reports() {
    local run named=0
    for ((run = 0; run < RUNS; run++)); do
        step apptainer exec "${@:2}"
        [[ $report != *"$1"* || $report == *"after timeout"* ]] || ((++named))
    done
    echo "# $named of $RUNS, at a load of $(cut -d' ' -f1 /proc/loadavg)" >&3
    assert_equal "$named" "$RUNS"
}

@test "a program in a SIF image names its line in every run on a busy node" {
    always_reports "in store at crash.c:$(marked_line crash.c FAULT)" "$CLUSTER/tool.sif" /opt/tool/crash null
    assert_crash .container "$CLUSTER/tool.sif"
    assert_stack 'store write_to null main *_start'
}

@test "so does a script that the image's Python runs" {
    printf 'import ctypes\ndef read():\n    ctypes.string_at(8)\nread()\n' >"$WORK/own.py"
    always_reports "own.py:3: ctypes.string_at(8)" "$CLUSTER/tool.sif" python3 own.py
}

@test "so does a program in an image that is a directory" {
    always_reports "in store at crash.c:$(marked_line crash.c FAULT)" "$CLUSTER/sandbox" /opt/tool/crash null
}
