# What the live tests of slurm-crashlog share: a cluster whose store belongs to the account slurm.

# shellcheck source=../capture/capture.bash
source "${BASH_SOURCE[0]%/*}/../capture/capture.bash"

export CRASHLOG_DIR=$CLUSTER/shared/store CRASHLOG_OPTIONS=owner=slurm

# Makes the command `squashed`, and runs the recorder under it.
# squashed COMMAND...: root with no more right to others' files than anyone, as over NFS.
install_squash() {
    cat >"$CLUSTER/bin/squashed" <<'SCRIPT'
#!/bin/sh
exec setpriv --bounding-set=-dac_override,-dac_read_search,-chown,-fowner,-fsetid --inh-caps=-all "$@"
SCRIPT
    mv "$CRASHLOG_HELPERS/crashlog-record" "$CRASHLOG_HELPERS/real-record"
    printf '#!/bin/sh\nexec %s %s "$@"\n' "$CLUSTER/bin/squashed" "$CRASHLOG_HELPERS/real-record" \
        >"$CRASHLOG_HELPERS/crashlog-record"
    chmod +x "$CLUSTER/bin/squashed" "$CRASHLOG_HELPERS/crashlog-record"
}

store_cluster_start() {
    skip_unless "crashlog.so was not built" test -e "$BUILD_DIR/crashlog.so"
    ulimit -S -c 0
    cluster_prepare
    crashlog_install
    cluster_install "$BUILD_DIR/tests/crashlog/faulty" "$BUILD_DIR/crashlog-read"
    install_squash
    echo slurm-crashlog:x:64200: >>"$CLUSTER/etc/group"
    mkdir "$CLUSTER/shared"
    mount -t tmpfs -o mode=755,uid="$(id -u slurm)" shared "$CLUSTER/shared"
    crashlog_configure
    cluster_configure "$@"
    controller_start
    nodes_start
}

hang_store() {
    hang_directory "$CLUSTER/shared"
}

unhang_store() {
    unhang_directory "$CLUSTER/shared"
}

# crashes_of USER OPTION...: what that user's `list` shows, on one line.
crashes_of() {
    as_user "$1" slurm-crashlog list --noheader --parsable2 "${@:2}" | sort | paste -sd' '
}

has_records() {
    [[ $(crashlog_list "$1" | jq '.crashes | length') == "$2" ]]
}
