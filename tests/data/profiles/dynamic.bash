# Jobs that span static and dynamic nodes. The nodes differ in cores and GPUs, and the controller's
# order (cn1, cn2, zone1, burst1) is not that of their names.
# shellcheck disable=SC2154 # make-state sets $job

# join NAME ADDRESS CORES GPUS. Every dynamic node has the same port, so each gets its own address.
join() {
    mkdir -p "$CLUSTER/spool/$1"
    echo "$2 $1" >>"$CLUSTER/etc/hosts"
    spawn "$1" unshare --uts sh -c 'hostname "$0" && exec "$@"' "$1" slurmd -D -Z -N "$1" \
        --conf "NodeAddr=$2 Sockets=1 CoresPerSocket=$3 ThreadsPerCore=1 CPUs=$3 RealMemory=1000 Gres=gpu:$4"
    wait_until 30 sh -c "sinfo --nodes=$1 --noheader --format=%T | grep -x idle"
    scontrol update "NodeName=$1" "NodeAddr=$2"
}

CLUSTER_NODES=2 CLUSTER_NODE_OPTIONS=Gres=gpu:1 cluster_configure MaxNodeCount=8 GresTypes=gpu \
    TreeWidth=65533 CommunicationParameters=NoInAddrAny
printf 'NodeName=%s Name=gpu File=/dev/%s\n' 'cn[1-2],zone1,burst1' null zone1,burst1 zero burst1 full \
    >"$CLUSTER/gres.conf"
controller_start
nodes_start
join zone1 127.0.0.2 2 2
join burst1 127.0.0.3 4 3

start alice static-and-dynamic --nodelist=cn1,burst1 --nodes=2
start alice both-dynamic --nodelist=zone1,burst1 --nodes=2
start bob gpus --nodelist=cn2,zone1,burst1 --nodes=3 --gres=gpu:1

# The tests expect that a restart harms none of them, so let the controller confirm it.
controller_stop
controller_start
(($(scontrol --oneliner show job | grep -c 'JobState=RUNNING.*Restarts=0') == 3))
