# slurmdbd on a MariaDB of its own, for the profiles that need accounting.
# DATABASE_USER is its SlurmUser.

database_start() {
    local data=$CLUSTER/mariadb options
    # A MariaDB that starts removes the temporary tables of any other that shares its directory.
    mkdir -p "$data.tmp"
    options=(--no-defaults --user=root "--datadir=$data" "--tmpdir=$data.tmp" --innodb-log-file-size=8M)
    mariadb-install-db "${options[@]}" --skip-test-db >"$CLUSTER/log/mariadb-install.log"
    spawn mariadb mariadbd "${options[@]}" --skip-grant-tables --bind-address=127.0.0.1 \
        "--socket=$data/socket"
    wait_until 90 mariadb-admin --no-defaults "--socket=$data/socket" ping
    install -m 600 -o "${DATABASE_USER:-root}" /dev/stdin "$CLUSTER/slurmdbd.conf" <<EOF
AuthType=auth/munge
DbdHost=localhost
SlurmUser=${DATABASE_USER:-root}
PidFile=$CLUSTER/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
TrackWCKey=yes
EOF
    spawn slurmdbd slurmdbd -D
    wait_until 120 sacctmgr show cluster
}

manage() {
    sacctmgr --immediate "$@" >/dev/null
}
