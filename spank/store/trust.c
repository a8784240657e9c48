// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/store/trust.h"

#include <fcntl.h>

#include "lib/cleanup.h"
#include "spank/store/filename.h"

int trust_check(const struct stat *status, uid_t owner, struct error *error)
{
    if (status->st_uid != owner)
        return error_set(error, "it belongs to uid %u, and only uid %u is trusted here",
                         status->st_uid, owner);
    if (status->st_mode & (S_IWGRP | S_IWOTH))
        return error_set(error, "users other than its owner can write to it");
    return 0;
}

int trust_open_directory(int parent, const char *name, uid_t owner, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_sys(error, "cannot open it");
    return trust_check(&status, owner, error) < 0 ? -1 : TAKE(fd, -1);
}

int trust_open_root(int store, uid_t *owner, struct error *error)
{
    struct stat top;
    struct stat root;
    if (fstat(store, &top) < 0 || fstatat(store, STORE_ROOT, &root, AT_SYMLINK_NOFOLLOW) < 0)
        return error_sys(error, "cannot open it");
    // In a directory like /tmp, any user could have been the first to make the root.
    *owner = root.st_uid == 0 ? 0 : top.st_uid;
    return trust_open_directory(store, STORE_ROOT, *owner, error);
}
