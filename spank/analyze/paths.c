// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/paths.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/xalloc.h"

int paths_find(const struct batch_crash *crash, const char *path)
{
    if (*path != '/')
        return -1;
    if (crash->root.fd < 0)
        return open(path, O_PATH | O_CLOEXEC);
    path += strspn(path, "/");
    return openat(crash->root.fd, *path ? path : ".", O_PATH | O_CLOEXEC);
}

int paths_find_file(const struct batch_crash *crash, const struct batch_file *file)
{
    if (file->fd >= 0)
        return fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    AUTO_CLOSE int fd = file->deleted ? -1 : paths_find(crash, file->path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) || (file->inode && file->inode != status.st_ino))
        return -1;
    return TAKE(fd, -1);
}

int paths_reopen(int fd, struct stat *status)
{
    // Merely opening a device can have effects.
    if (fstat(fd, status) || !S_ISREG(status->st_mode))
        return -1;
    AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
    return file_open_regular(AT_FDCWD, link, 0, status, NULL);
}

char *paths_of(int fd)
{
    AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
    char path[PATH_MAX];
    const ssize_t length = readlink(link, path, sizeof path);
    return length > 0 ? xstrndup(path, (size_t)length) : NULL;
}

const char *paths_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
