# Lets the private cluster use proctrack/cgroup and task/cgroup, on v1 or v2, whichever the machine
# has. Each slurmd gets a cgroup namespace whose root is a new cgroup of the test's own.
#
#   CLUSTER_CGROUPS=1 CLUSTER_NODES=1 crashlog_cluster_start    in setup_file
#   cgroups_remove                                              in teardown_file

# With pids, as Slurm 22.05 overlooks the last controller that the kernel lists.
V2_CONTROLLERS='+cpuset +cpu +memory +pids'

cgroups_are_v2() {
    [[ -e /sys/fs/cgroup/cgroup.controllers ]]
}

# On v2 slurmstepd ends by moving to the root cgroup, which only the machine's own root allows. So
# in a namespace its cgroups stay, and a guest, which is the test's own anyway, uses none.
cgroups_use_the_real_root() {
    cgroups_are_v2 && [[ -n ${TRIAGE_GUEST:-} ]]
}

cgroups_make() {
    local controller parent
    if cgroups_use_the_real_root; then
        mkdir -p /sys/fs/cgroup/system.slice/slurmd.service
        echo "$V2_CONTROLLERS" | tee /sys/fs/cgroup/{.,system.slice}/cgroup.subtree_control >/dev/null
        echo /sys/fs/cgroup/system.slice
        return
    elif cgroups_are_v2; then
        echo "$V2_CONTROLLERS" >/sys/fs/cgroup/cgroup.subtree_control &&
            mktemp --directory /sys/fs/cgroup/slurm-triage-test.XXXXXX
        return
    fi
    for controller in freezer memory; do
        parent=/sys/fs/cgroup/$controller$(grep -oP "^\d+:$controller:\K.*" /proc/self/cgroup)
        mktemp --directory "${parent%/}/slurm-triage-test.XXXXXX" || return
    done
}

# Runs in new mount and cgroup namespaces, and becomes the command.
cgroups_enter() {
    local root=/sys/fs/cgroup controller
    if cgroups_are_v2; then
        umount --lazy $root
        mount -t cgroup2 cgroup2 $root
        mkdir -p $root/system.slice/slurmd.service
        echo $$ >$root/system.slice/slurmd.service/cgroup.procs
        echo "$V2_CONTROLLERS" | tee $root/{.,system.slice}/cgroup.subtree_control >/dev/null
    else
        umount --lazy $root
        mount -t tmpfs tmpfs $root
        for controller in freezer memory; do
            mkdir $root/$controller
            mount -t cgroup -o $controller cgroup $root/$controller
        done
    fi
    exec "$@"
}

# Becomes the command, inside the test's cgroups.
cgroups_exec() {
    local cgroup
    if cgroups_use_the_real_root; then
        echo $$ >/sys/fs/cgroup/system.slice/slurmd.service/cgroup.procs
        exec "$@"
    fi
    while read -r cgroup; do
        echo $$ >"$cgroup/cgroup.procs"
    done <"$CLUSTER/cgroups"
    exec unshare --cgroup --mount bash -ec 'source "$0"; cgroups_enter "$@"' "${BASH_SOURCE[0]}" "$@"
}

# Call it between cluster_configure and nodes_start, for a cluster of one node.
cgroups_prepare() {
    cgroups_make >"$CLUSTER/cgroups" || true
    skip_unless "cannot make cgroups here" test -s "$CLUSTER/cgroups"
    sed -i '/^ProctrackType=/d' "$SLURM_CONF"
    printf '%s\n' ProctrackType=proctrack/cgroup TaskPlugin=task/cgroup >>"$SLURM_CONF"
    printf '%s\n' ConstrainRAMSpace=yes ConstrainSwapSpace=yes >"$CLUSTER/cgroup.conf"
    if cgroups_are_v2; then
        printf '%s\n' CgroupPlugin=cgroup/v2 IgnoreSystemd=yes
    else
        echo CgroupPlugin=cgroup/v1
    fi >>"$CLUSTER/cgroup.conf"
    printf '#!/bin/bash -e\nsource %q\ncgroups_exec %q "$@"\n' "$SOURCE_DIR/tests/harness/cgroups.bash" \
        "$SLURM_PREFIX/sbin/slurmd" | install -m 755 /dev/stdin "$CLUSTER/bin/slurmd"
    hash -r
}

# cgroups_find FIND-ARGUMENT...: searches the test's cgroups.
cgroups_find() {
    local roots
    mapfile -t roots <"$CLUSTER/cgroups"
    find "${roots[@]}" "$@"
}

cgroups_try_to_remove() {
    local root pid
    for pid in $(cgroups_find -name cgroup.procs -exec cat {} +); do
        kill -KILL "$pid" || true
    done
    cgroups_find -depth -type d -delete || true
    while read -r root; do
        [[ ! -e $root ]] || return
    done <"$CLUSTER/cgroups"
}

cgroups_remove() {
    [[ ! -s $CLUSTER/cgroups ]] || wait_until 60 cgroups_try_to_remove
}
