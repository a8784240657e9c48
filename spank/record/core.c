// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/core.h"

#include <limits.h>
#include <string.h>
#include <sys/fsuid.h>

enum {
    US_PER_SECOND = 1000000,
    FLUSH_SLACK_US = 2 * US_PER_SECOND,
};

static int64_t mtime_us(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * US_PER_SECOND +
                     (uint64_t)status->st_mtim.tv_nsec / 1000);
}

void core_remember(struct record_core *core, const struct stat *status)
{
    core->bytes = status->st_size;
    core->inode = (int64_t)(status->st_ino & INT64_MAX);
    core->mtime_us = mtime_us(status);
}

bool core_is_on_this_host(const struct record *record)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return !record->host || strcmp(record->host, host) == 0;
}

// Returns 0 or an errno. Root asks as the core's owner first, which a squashed root needs to.
static int look(const struct record *record, struct stat *status)
{
    const char *path = record->core.path;
    if (geteuid() != 0 || record->user_id <= 0)
        return stat(path, status) < 0 ? errno : 0;
    const uid_t before = (uid_t)setfsuid((uid_t)record->user_id);
    int failure = stat(path, status) < 0 ? errno : 0;
    if (failure == EACCES) {
        setfsuid(0);
        failure = lstat(path, status) < 0 ? errno : 0;
    }
    setfsuid(before);
    return failure;
}

// A core that replaces another often gets its inode and size, so the time must tell them apart. NFS
// can set the time again when it flushes the last pages.
static bool has_same_time(const struct record_core *core, const struct stat *status)
{
    const uint64_t later = (uint64_t)mtime_us(status) - (uint64_t)core->mtime_us;
    return core->node_local ? !later : later + FLUSH_SLACK_US <= 2 * FLUSH_SLACK_US;
}

enum core_status core_status_now(const struct record *record)
{
    const struct record_core *core = &record->core;
    if ((core->status != CORE_PRESENT && core->status != CORE_TRUNCATED) || !core->path)
        return core->status;
    struct stat status;
    const int failure = look(record, &status);
    // Each client of a file system may have its own inode numbers, so only this host can use them.
    const bool here = core_is_on_this_host(record);
    const bool same_inode = !failure && (int64_t)(status.st_ino & INT64_MAX) == core->inode;
    if (!failure && has_same_time(core, &status) && status.st_size == core->bytes &&
        (same_inode || !here))
        return core->status;
    if (core->node_local && !here)
        return core->temporary ? CORE_MISSING : CORE_REMOTE;
    if (failure)
        return failure == ENOENT || failure == ENOTDIR ? CORE_MISSING : CORE_INACCESSIBLE;
    return same_inode && status.st_size < core->bytes ? CORE_TRUNCATED : CORE_OVERWRITTEN;
}
