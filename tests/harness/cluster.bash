# A private real cluster on loopback: munged, slurmctld and one slurmd for each of cn1, cn2, ...
# Only for use under `isolated`, which also ends it. SLURM_PREFIX chooses the Slurm.
#
#   cluster_start [LINE...]    all of: cluster_prepare, cluster_configure, controller_start, nodes_start
#
# The users slurm, alice and bob exist inside. Jobs can write to $CLUSTER/work.

# shellcheck source=common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"

[[ -n ${TRIAGE_ISOLATED:-} ]] || fail "cluster.bash must run under tests/harness/isolated" || exit

# A job's or a site's variables would redirect the private cluster's commands.
for variable in "${!SLURM_@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SALLOC_@}" "${!SQUEUE_@}"; do
    [[ $variable == SLURM_PREFIX ]] || unset "$variable"
done

export CLUSTER=/run/cluster
export SLURM_CONF=$CLUSTER/slurm.conf
export PATH=$CLUSTER/bin:${SLURM_PREFIX:=/usr}/bin:$SLURM_PREFIX/sbin:$PATH

# The installed version, such as 22.05.8.
slurm_version() {
    "$SLURM_PREFIX/sbin/slurmctld" -V | grep -oE '[0-9]+\.[0-9]+\.[0-9]+'
}

slurm_at_least() {
    printf '%s\n' "$1" "$(slurm_version)" | sort --check=quiet --version-sort
}

# overlay_file FILE: replaces a file of the machine with stdin, inside the namespace only.
overlay_file() {
    cat >"$CLUSTER/etc/${1##*/}"
    mount --bind "$CLUSTER/etc/${1##*/}" "$1"
}

add_users() {
    local name id=${CLUSTER_FIRST_UID:-64100} passwd group
    passwd=$(grep -vE '^(slurm|alice|bob):' /etc/passwd)
    group=$(grep -vE '^(slurm|alice|bob):' /etc/group)
    for name in slurm alice bob; do
        passwd+=$'\n'"$name:x:$id:$id::$CLUSTER/work:/bin/sh"
        group+=$'\n'"$name:x:$id:"
        id=$((id + 1))
    done
    overlay_file /etc/passwd <<<"$passwd"
    overlay_file /etc/group <<<"$group"
}

# as_user NAME COMMAND...: the build tree may be closed to NAME, so see cluster_install.
as_user() {
    setpriv --reuid="$1" --regid="$1" --init-groups \
        env --chdir="$CLUSTER/work" HOME="$CLUSTER/work" USER="$1" LOGNAME="$1" "${@:2}"
}

# cluster_install FILE...: puts programs where every user of the cluster can run them.
cluster_install() {
    install -m 755 "$@" "$CLUSTER/bin"
}

# spawn NAME COMMAND...: starts a daemon, with its output in log/NAME.out and its pid in pid/NAME.
spawn() {
    # bats waits for every process that holds one of its descriptors.
    (
        cd "$CLUSTER/log" || exit
        for fd in /proc/self/fd/*; do
            fd=${fd##*/}
            ((fd <= 2 || fd == 255)) || exec {fd}>&-
        done
        exec "${@:2}"
    ) </dev/null >"$CLUSTER/log/$1.out" 2>&1 &
    echo $! >"$CLUSTER/pid/$1"
}

daemon_pid() {
    cat "$CLUSTER/pid/$1"
}

daemon_has_ended() {
    has_ended "$(daemon_pid "$1")"
}

# daemon_stop NAME [SIGNAL]
daemon_stop() {
    daemon_has_ended "$1" || kill "-${2:-TERM}" "$(daemon_pid "$1")"
    wait_until 60 daemon_has_ended "$1"
}

munge_start() {
    spawn munged munged --foreground --force --key-file="$CLUSTER/etc/munge.key" \
        --pid-file="$CLUSTER/munged.pid" --seed-file="$CLUSTER/munged.seed"
    wait_until 30 munge --no-input
}

cluster_prepare() {
    umask 022
    mkdir -p "$CLUSTER"/{bin,etc,log,pid,spool,state,work} /run/munge
    chmod 1777 "$CLUSTER"/{log,work}
    overlay_file /etc/hosts <<<$'127.0.0.1 localhost ctl\n::1 localhost'
    add_users
    head -c 128 /dev/urandom | install -m 600 /dev/stdin "$CLUSTER/etc/munge.key"
    munge_start
}

# cluster_configure [LINE...]: writes slurm.conf for CLUSTER_NODES nodes (default 4).
# A LINE replaces the default that has its key; one that defines a node or partition is added.
cluster_configure() {
    local line node defaults=(
        ClusterName=test "SlurmctldHost=ctl(127.0.0.1)" SlurmUser=root AuthType=auth/munge
        "StateSaveLocation=$CLUSTER/state" "SlurmdSpoolDir=$CLUSTER/spool/%n"
        "SlurmctldPidFile=$CLUSTER/slurmctld.pid" "SlurmdPidFile=$CLUSTER/slurmd.%n.pid"
        "SlurmctldLogFile=$CLUSTER/log/slurmctld.log" "SlurmdLogFile=$CLUSTER/log/slurmd.%n.log"
        "PlugStackConfig=$CLUSTER/plugstack.conf" ProctrackType=proctrack/linuxproc
        MpiDefault=none MailProg=/bin/true ReturnToService=2 MinJobAge=86400 MessageTimeout=30
        "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=2"
        SelectTypeParameters=CR_Core_Memory DefMemPerCPU=100 PrologFlags=Contain
    )
    if slurm_at_least 20.02; then
        defaults+=(SelectType=select/cons_tres SlurmdParameters=config_overrides)
    else
        defaults+=(SelectType=select/cons_res FastSchedule=2)
    fi
    {
        for line in "${defaults[@]}"; do
            [[ " $*" == *" ${line%%=*}="* ]] || echo "$line"
        done
        for ((node = 1; node <= ${CLUSTER_NODES:-4}; node++)); do
            echo "NodeName=cn$node NodeHostname=ctl NodeAddr=127.0.0.1 Port=$((17000 + node))" \
                "Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=64000 ${CLUSTER_NODE_OPTIONS:-}"
        done
        echo "PartitionName=batch Nodes=ALL Default=YES State=UP"
        printf '%s\n' "$@"
    } >"$SLURM_CONF"
    # Left to choose, slurmd takes cgroup v2 where it is mounted, and then wants systemd.
    if slurm_at_least 24.05; then
        echo CgroupPlugin=disabled >"$CLUSTER/cgroup.conf"
    elif slurm_at_least 22.05; then
        echo CgroupPlugin=cgroup/v1 >"$CLUSTER/cgroup.conf"
    fi
}

# controller_spawn [OPTION...]: starts slurmctld, and does not wait to see whether it survives.
controller_spawn() {
    spawn slurmctld slurmctld -D "$@"
}

controller_has_settled() {
    grep -qs "Running as primary" "$CLUSTER/log/slurmctld.out" || daemon_has_ended slurmctld
}

# shellcheck disable=SC2120 # the options are optional
controller_start() {
    rm -f "$CLUSTER/log/slurmctld.out"
    controller_spawn "$@"
    wait_until 60 controller_has_settled
    ! daemon_has_ended slurmctld || fail "slurmctld ended:" "$(tail "$CLUSTER/log/slurmctld.out")" ||
        return
    wait_until 60 sinfo
}

# A clean stop, which saves the state.
controller_stop() {
    daemon_stop slurmctld
}

node_start() {
    local pinned=() named=()
    mkdir -p "$CLUSTER/spool/$1"
    # To keep a job's mount namespace, slurmd must be in one with a lower id, and Linux 6.18 gives
    # each CPU its own range of ids. So make both on one CPU.
    [[ -z ${CLUSTER_PRIVATE_TMP:-} ]] ||
        pinned=(taskset --cpu-list "$(grep -oP '^Cpus_allowed_list:\s*\K\d+' /proc/self/status)" unshare --mount)
    # shellcheck disable=SC2016 # for the inner shell
    [[ -z ${CLUSTER_OWN_HOST_NAMES:-} ]] || named=(unshare --uts sh -c 'hostname "$0" && exec "$@"' "$1")
    spawn "$1" "${pinned[@]}" "${named[@]}" slurmd -D -N "$1"
}

nodes_have_registered() {
    ! scontrol --oneliner show node | grep -E 'NodeName=cn.*SlurmdStartTime=None'
}

nodes_start() {
    local node
    # Without this, every job on a second node would hang.
    ! grep -qs "Duplicated NodeHostName" "$CLUSTER/log/slurmctld.out" ||
        fail "the Slurm in $SLURM_PREFIX must be configured with --enable-multiple-slurmd" || return
    while read -r node; do
        node_start "$node"
    done < <(grep -oP '^NodeName=\Kcn\w+' "$SLURM_CONF")
    wait_until 60 nodes_have_registered || fail "$(tail "$CLUSTER"/log/*.out)"
}

cluster_start() {
    cluster_prepare
    cluster_configure "$@"
    controller_start
    nodes_start
}

# submit SBATCH-OPTION...: prints the new job's id.
submit() {
    sbatch --parsable --chdir="$CLUSTER/work" "$@"
}

job_state() {
    squeue --noheader --states=all --jobs="$1" --format=%T | sort -u
}

job_is() {
    [[ $(job_state "$1") =~ ^($2)$ ]]
}

# wait_for_job ID STATE: STATE may be a pattern, such as 'COMPLETED|FAILED'.
wait_for_job() {
    wait_until 90 job_is "$1" "$2" || fail "$(squeue --jobs="$1"; tail "$CLUSTER"/log/slurm*.log)"
}
