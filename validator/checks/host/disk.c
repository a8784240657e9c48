// SPDX-License-Identifier: GPL-2.0-or-later
// Whether the file system can take the next save, and will still have it after a reboot.
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "lib/file.h"
#include "lib/number.h"
#include "lib/text.h"
#include "validator/checks/host/surroundings.h"

enum {
    LARGEST_TMPFILES_CONF = 1 << 20,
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
                     "The file system of %s has %" PRIu64
                     " inodes left. A save needs one inode, and each batch job needs three.",
                     subject->path, (uint64_t)disk.f_favail);
}

// Whether systemd-tmpfiles gives /var/tmp an age, as it does on RHEL but not on Debian 12.
static bool is_var_tmp_cleaned(void)
{
    const char *own = "/etc/tmpfiles.d/tmp.conf";
    const char *path = access(own, F_OK) == 0 ? own : "/usr/lib/tmpfiles.d/tmp.conf";
    AUTO_FREE char *text = file_read(AT_FDCWD, path, LARGEST_TMPFILES_CONF, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        char type;
        char age;
        if (sscanf(line, " %c /var/tmp%*[ \t]%*s %*s %*s %c", &type, &age) == 2 && type != '#' &&
            age != '-')
            return true;
    }
    return false;
}

static void check_temporary(struct check *check)
{
    const char *path = check->subject->path;
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_FREE char *within = xasprintf("%s/", real ? real : path);
    const char *place = text_starts_with(within, "/tmp/")                               ? "/tmp"
                        : text_starts_with(within, "/var/tmp/") && is_var_tmp_cleaned() ? "/var/tmp"
                                                                                        : NULL;
    if (place)
        check_report(check, FINDING_STATE_DIRECTORY_TEMPORARY, 0, path, NO_OFFSET,
                     "%s is under %s.", path, place);
}

static void check_lasting(struct check *check)
{
    const struct subject *subject = check->subject;
    struct statfs disk;
    const uint32_t type = fstatfs(subject->directory, &disk) < 0 ? 0 : (uint32_t)disk.f_type;
    if (type == TMPFS_MAGIC || type == RAMFS_MAGIC)
        check_report(check, FINDING_STATE_FILESYSTEM_VOLATILE, 0, subject->path, NO_OFFSET,
                     "%s is on %s, which is kept in memory only.", subject->path,
                     type == TMPFS_MAGIC ? "tmpfs" : "ramfs");
    else
        check_temporary(check);
}

void check_disk(struct check *check, const struct account *slurm_user)
{
    check_room(check, slurm_user);
    check_lasting(check);
}
