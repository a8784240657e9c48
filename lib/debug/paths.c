// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/paths.h"

#include <string.h>
#include <sys/vfs.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/text.h"
#include "lib/xalloc.h"

int paths_find(const struct process_image *image, const char *path)
{
    if (*path != '/')
        return -1;
    if (image->root.fd < 0)
        return open(path, O_PATH | O_CLOEXEC);
    path += strspn(path, "/");
    return openat(image->root.fd, *path ? path : ".", O_PATH | O_CLOEXEC);
}

int paths_find_file(const struct process_image *image, const struct process_file *file)
{
    if (file->fd >= 0)
        return fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    AUTO_CLOSE int fd = file->deleted ? -1 : paths_find(image, file->path);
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

bool paths_is_on_network(int fd)
{
    static const uint32_t magic_numbers[] = {
        0x00006969, // NFS, and with it VAST
        0x0bd00bd0, // Lustre
        0x47504653, // GPFS
        0x19830326, // BeeGFS
        0x00c36400, // CephFS
        0xaad7aaea, // PanFS
        0x18031977, // WekaFS
        0xff534d42, // CIFS
        0xfe534d42, // SMB2
        0x5346414f, // AFS
        0x01161970, // GFS2
        0x7461636f, // OCFS2
        0x20030528, // OrangeFS
    };
    struct statfs system;
    if (fstatfs(fd, &system))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(magic_numbers); i++)
        if ((uint32_t)system.f_type == magic_numbers[i])
            return true;
    return false;
}

bool paths_is_c_library(const char *path)
{
    static const char *const names[] = {"libc.so",  "libc-2.", "libpthread.", "libpthread-2.",
                                        "ld-linux", "ld-2.",   "ld-musl-"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (text_starts_with(basename(path), names[i]))
            return true;
    return false;
}
