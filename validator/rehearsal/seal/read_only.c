// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/read_only.h"

#include <fcntl.h>
#include <mntent.h>
#include <stdint.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include "lib/cleanup.h"
#include "lib/text.h"

// From Linux 5.12, and so not in RHEL 8's headers. The numbers are the same on every processor.
enum {
    CALL_MOUNT_SETATTR = 442,
    SETATTR_RECURSIVE = 0x8000,
    SETATTR_READ_ONLY = 1,
};

// A user namespace may not clear nosuid, nodev or noexec. statvfs() gives them mount()'s values.
static int remount(const char *path)
{
    struct statvfs status;
    if (statvfs(path, &status) < 0)
        return -1;
    const unsigned long kept = status.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL);
}

// A mount that another one hides, or whose directory is gone or closed, cannot be reached inside.
// Root is refused by other users' FUSE mounts, and by NFS, which may yet admit the seal's user.
static bool is_out_of_reach(const struct mntent *entry, int errnum)
{
    return errnum == ENOENT || errnum == EINVAL || errnum == ESTALE || errnum == ENOTCONN ||
           (errnum == EACCES && (geteuid() != 0 || text_starts_with(entry->mnt_type, "fuse")));
}

// Nothing is mounted below an automounter's directory from inside, and a look at it would wake it.
static int remount_each(struct error *error)
{
    AUTO_FCLOSE FILE *table = fopen("/proc/self/mounts", "re");
    if (!table)
        return error_sys(error, "cannot list the mounts");
    for (const struct mntent *entry; (entry = getmntent(table));)
        if (strcmp(entry->mnt_type, "autofs") != 0 && remount(entry->mnt_dir) < 0 &&
            !is_out_of_reach(entry, errno))
            return error_sys(error, "cannot make %s read-only", entry->mnt_dir);
    return 0;
}

// One call does it without looking up a path, which could wait for a file server that is down.
int read_only_make_all(struct error *error)
{
    const uint64_t attributes[4] = {SETATTR_READ_ONLY};
    if (syscall(CALL_MOUNT_SETATTR, AT_FDCWD, "/", SETATTR_RECURSIVE, attributes,
                sizeof attributes) == 0)
        return 0;
    return errno == ENOSYS ? remount_each(error)
                           : error_sys(error, "cannot make the mounts read-only");
}
