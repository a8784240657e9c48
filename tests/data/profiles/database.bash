# slurmdbd on a MariaDB of its own, for the profiles that need accounting.

database_start() {
    local data=$CLUSTER/mariadb options
    # A MariaDB that starts removes the temporary tables of any other that shares its directory.
    mkdir -p "$data.tmp"
    options=(--no-defaults --user=root "--datadir=$data" "--tmpdir=$data.tmp" --innodb-log-file-size=8M)
    mariadb-install-db "${options[@]}" --skip-test-db >"$CLUSTER/log/mariadb-install.log"
    spawn mariadb mariadbd "${options[@]}" --skip-grant-tables --bind-address=127.0.0.1 \
        "--socket=$data/socket"
    wait_until 90 mariadb-admin --no-defaults "--socket=$data/socket" ping
    slurmdbd_start
}

# It runs as slurm.conf's SlurmUser: slurmdbd lets no other user's controller register.
# slurmdbd_start [LINE...]: more lines for slurmdbd.conf. SLURMDBD_PREFIX chooses another Slurm.
# shellcheck disable=SC2120 # the lines are optional
slurmdbd_start() {
    local user prefix=${SLURMDBD_PREFIX:-$SLURM_PREFIX}
    user=$(sed -n 's/^SlurmUser=//p' "$SLURM_CONF")
    install -m 600 -o "$user" /dev/stdin "$CLUSTER/slurmdbd.conf" <<EOF
AuthType=auth/munge
DbdHost=localhost
SlurmUser=$user
PidFile=$CLUSTER/log/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
TrackWCKey=yes
$(printf '%s\n' "$@")
EOF
    spawn slurmdbd "$prefix/sbin/slurmdbd" -D
    wait_until 120 "$prefix/bin/sacctmgr" show cluster
}

manage() {
    sacctmgr --immediate "$@" >/dev/null
}
