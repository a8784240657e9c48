# The private cluster with crashlog.so installed, laid out as `make install` would under $CRASHLOG_PREFIX.
#
#   crashlog_cluster_start [LINE...]    as cluster_start, with $CRASHLOG_OPTIONS on the plugstack line
#
# The store is $CRASHLOG_DIR, and users can run slurm-crashlog.

# shellcheck disable=SC2120 # the functions take optional arguments

# shellcheck source=cluster.bash
source "${BASH_SOURCE[0]%/*}/cluster.bash"
# shellcheck source=cgroups.bash
source "${BASH_SOURCE[0]%/*}/cgroups.bash"

export CRASHLOG_PREFIX=$CLUSTER/crashlog
export CRASHLOG_HELPERS=$CRASHLOG_PREFIX/libexec/slurm-triage
export CRASHLOG_DIR=${CRASHLOG_DIR:-$CLUSTER/store}
export CRASHLOG_OFF_FILE=$CLUSTER/crashlog.off

crashlog_install() {
    local program
    install -D -m 755 -t "$CRASHLOG_PREFIX/lib/slurm" "$BUILD_DIR/crashlog.so"
    for program in "$BUILD_DIR"/crashlog-*; do
        [[ ! -f $program || ! -x $program ]] || install -D -m 755 -t "$CRASHLOG_HELPERS" "$program"
    done
    [[ ! -x $BUILD_DIR/slurm-crashlog ]] || cluster_install "$BUILD_DIR/slurm-crashlog"
}

# crashlog_configure [OPTION...]: rewrites plugstack.conf, which each new step reads.
# The long wait is for loaded machines; a later option overrides an earlier one.
crashlog_configure() {
    echo "optional $CRASHLOG_PREFIX/lib/slurm/crashlog.so dir=$CRASHLOG_DIR spool=$CLUSTER/crashlog-spool" \
        "off_file=$CRASHLOG_OFF_FILE wait=60 timeout=60 ${CRASHLOG_OPTIONS:-} $*" >"$CLUSTER/plugstack.conf"
}

crashlog_cluster_start() {
    skip_unless "crashlog.so was not built" test -e "$BUILD_DIR/crashlog.so"
    cluster_prepare
    crashlog_install
    crashlog_configure
    cluster_configure "$@"
    [[ -z ${CLUSTER_CGROUPS:-} ]] || cgroups_prepare
    [[ -z ${CLUSTER_PRIVATE_TMP:-} ]] ||
        printf '%s\n' AutoBasePath=true "BasePath=$CLUSTER/private" >"$CLUSTER/job_container.conf"
    controller_start
    nodes_start
}

# crashlog_list JOB [OPTION...]: the job's records, as JSON.
crashlog_list() {
    slurm-crashlog list --dir "$CRASHLOG_DIR" --json --jobs "$@"
}
