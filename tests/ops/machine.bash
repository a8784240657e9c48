# A machine to install on: /usr, /etc and /var are overlays that end with the test's namespace.
# Nothing of the build tree is on PATH.

# shellcheck source=../harness/cluster.bash
source "${BASH_SOURCE[0]%/*}/../harness/cluster.bash"
# shellcheck source=helpers.bash
source "${BASH_SOURCE[0]%/*}/helpers.bash"

PATH=/usr/local/bin:/usr/sbin:/usr/bin:$SLURM_PREFIX/sbin:$SLURM_PREFIX/bin
[[ $SLURM_PREFIX == /usr ]] || PATH=$SLURM_PREFIX/sbin:$SLURM_PREFIX/bin:$PATH
export PACKAGES=$BUILD_DIR/packages
unset MAKEFLAGS MAKELEVEL MFLAGS

machine_prepare() {
    local top
    for top in usr etc var; do
        mkdir -p "/run/overlay/$top"/{upper,work}
        mount -t overlay -o "lowerdir=/$top,upperdir=/run/overlay/$top/upper,workdir=/run/overlay/$top/work" \
            overlay "/$top"
    done
    # Where /lib is no link into /usr, a package would write to the real one.
    [[ -L /lib ]] || fail "needs a merged /usr"
    cluster_prepare
    # groupadd cannot replace a file that is a mount point.
    umount /etc/passwd /etc/group
    cp "$CLUSTER"/etc/{passwd,group} /etc
}

# systemd_start: a real systemd and journal, for slurmctld, slurmd and our units. It is a user's
# manager with root as the user, since a system's would set the machine's kernel parameters.
systemd_start() {
    local units=$CLUSTER/xdg/systemd/user name
    cgroup_prepare
    export XDG_RUNTIME_DIR=/run/user/0 XDG_CONFIG_HOME=$CLUSTER/xdg SYSTEMD_PAGER=
    mkdir -p "$units" "$XDG_RUNTIME_DIR" /run/systemd/{system,journald.conf.d}
    mount -t tmpfs tmpfs /etc/systemd/user
    for name in slurmctld.service slurmd.service slurm-statecheck.{service,timer}; do
        ln -s "/lib/systemd/system/$name" "$units"
    done
    ln -s /etc/systemd/system/slurmctld.service.d "$units"
    printf '#!/bin/sh\nexec /usr/bin/systemctl --user "$@"\n' | install /dev/stdin /usr/local/bin/systemctl
    printf '#!/bin/bash\nexec /usr/bin/journalctl "${@/#--unit=/--user-unit=}"\n' |
        install /dev/stdin /usr/local/bin/journalctl
    [[ -s /etc/machine-id ]] || tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
    printf '%s\n' '[Journal]' Storage=volatile ReadKMsg=no Audit= >/run/systemd/journald.conf.d/test.conf
    spawn journald /lib/systemd/systemd-journald
    wait_until 30 test -S /run/systemd/journal/stdout
    spawn systemd sh -c 'echo $$ >"$1/cgroup.procs" && exec /lib/systemd/systemd --user' - "$OWN_CGROUP/user@0.service"
    wait_until 60 systemctl is-active default.target
}

# Leaves only the unified hierarchy in sight, with a group of our own in it.
cgroup_prepare() {
    local unified
    unified=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET)
    [[ $unified == /sys/fs/cgroup ]] || mount --bind "${unified:?needs cgroup2}" /sys/fs/cgroup
    export OWN_CGROUP=/sys/fs/cgroup/triage_test_$RANDOM$RANDOM.slice
    mkdir "$OWN_CGROUP" "$OWN_CGROUP/user@0.service"
}

systemd_stop() {
    [[ -d ${OWN_CGROUP:-} ]] || return 0
    echo 1 >"$OWN_CGROUP/cgroup.kill"
    wait_until 60 find "$OWN_CGROUP" -depth -type d -delete
}
