# What the tests that have a guest to themselves share.

# shellcheck source=../capture/capture.bash
source "${BASH_SOURCE[0]%/*}/../capture/capture.bash"

# The NFS server and systemd-coredump, into the guest's own layer.
install_servers() {
    tar -c -C "$GUEST_SERVERS" --exclude=./usr/share . | tar -x -C / --keep-directory-symlink
}
