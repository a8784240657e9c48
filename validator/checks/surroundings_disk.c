// SPDX-License-Identifier: GPL-2.0-or-later
// Whether the file system can take the next save, and will still have it after a reboot.
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "lib/number.h"
#include "validator/checks/surroundings.h"

enum {
    SPARE_BLOCKS = 16,
    INODES_NEEDED = 8, // a file being saved, the heartbeat, and a new job's directory and files
};

// Files are saved one at a time, each whole before its .old is removed. The largest may grow.
static uint64_t bytes_needed(int directory, uint64_t block_size)
{
    uint64_t largest = 0;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        struct stat status;
        if (fstatat(directory, (*kind)->name, &status, 0) == 0)
            largest = MAX(largest, (uint64_t)status.st_size);
    }
    return largest + largest / 4 + SPARE_BLOCKS * MIN(block_size, 4096);
}

// A file system that reports no blocks or no inodes has no fixed number of them.
static void check_room(struct check *check, const struct account *slurm_user)
{
    const struct subject *subject = check->subject;
    struct statvfs disk;
    if (fstatvfs(subject->directory, &disk) < 0 || (disk.f_flag & ST_RDONLY))
        return;
    const bool has_reserve = slurm_user->uid == 0;
    const uint64_t free_bytes =
        (uint64_t)(has_reserve ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    const uint64_t needed = bytes_needed(subject->directory, disk.f_frsize);
    if (disk.f_blocks && free_bytes < needed)
        check_report(check, FINDING_STATE_FILESYSTEM_FULL, 0, subject->path, NO_OFFSET,
                     "User %s has %s free in %s, and the next save may need %s.", slurm_user->name,
                     number_format_size(free_bytes).text, subject->path,
                     number_format_size(needed).text);
    if (disk.f_files && disk.f_favail < INODES_NEEDED)
        check_report(check, FINDING_STATE_FILESYSTEM_FULL, 0, subject->path, NO_OFFSET,
                     "The file system of %s has %" PRIu64 " inodes left. A save takes one, and a "
                     "batch job three.",
                     subject->path, (uint64_t)disk.f_favail);
}

static void check_lasting(struct check *check)
{
    const struct subject *subject = check->subject;
    struct statfs disk;
    if (fstatfs(subject->directory, &disk) < 0)
        return;
    const uint32_t type = (uint32_t)disk.f_type;
    if (type == TMPFS_MAGIC || type == RAMFS_MAGIC)
        check_report(check, FINDING_STATE_FILESYSTEM_VOLATILE, 0, subject->path, NO_OFFSET,
                     "%s is on %s, which lives in memory.", subject->path,
                     type == TMPFS_MAGIC ? "tmpfs" : "ramfs");
}

void check_disk(struct check *check, const struct account *slurm_user)
{
    check_room(check, slurm_user);
    check_lasting(check);
}
