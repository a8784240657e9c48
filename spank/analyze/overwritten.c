// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/overwritten.h"

#include <fcntl.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/paths.h"

#define NANOSECONDS INT64_C(1000000000)

enum {
    CLOCK_ERROR_SECONDS = 2 // between this host and a file server
};

static bool read_times(struct statx *times, const struct batch_crash *crash,
                       const struct process_file *file)
{
    AUTO_CLOSE int fd = crash->event.start_ns ? paths_find_file(&crash->image, file) : -1;
    return fd >= 0 &&
           statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_CTIME | STATX_MTIME, times) == 0;
}

static bool is_after(const struct statx_timestamp *time, int64_t nanoseconds)
{
    const int64_t seconds = nanoseconds / NANOSECONDS;
    return time->tv_sec > seconds ||
           (time->tv_sec == seconds && time->tv_nsec > nanoseconds % NANOSECONDS);
}

// Pages that are only swapped out also look lost, so the file's time must agree. `cp -p` sets the
// time of modification back, but not that of the change.
bool overwritten_is_certain(const struct batch_crash *crash, const struct process_file *file)
{
    struct statx times;
    for (size_t i = 0; i < crash->image.mapping_count; i++) {
        const struct mapping *mapping = &crash->image.mappings[i];
        if (mapping->has_lost_relocations && mapping->file.inode == file->inode &&
            !strcmp(mapping->file.path, file->path))
            return read_times(&times, crash, file) &&
                   is_after(&times.stx_ctime,
                            crash->event.start_ns - CLOCK_ERROR_SECONDS * NANOSECONDS);
    }
    return false;
}

// A library that the process compiled for itself is younger than the process.
bool overwritten_is_possible(const struct batch_crash *crash, const struct process_file *file)
{
    const int64_t start = crash->event.start_ns;
    struct statx times;
    return read_times(&times, crash, file) && times.stx_mask & STATX_BTIME &&
           !is_after(&times.stx_btime, start - CLOCK_ERROR_SECONDS * NANOSECONDS) &&
           is_after(&times.stx_mtime, start + CLOCK_ERROR_SECONDS * NANOSECONDS);
}

void overwritten_forget_unloaded(struct batch_crash *crash)
{
    struct statx times;
    for (size_t i = 0; i < crash->image.mapping_count; i++) {
        struct mapping *mapping = &crash->image.mappings[i];
        if (mapping->unloaded_ns && read_times(&times, crash, &mapping->file) &&
            is_after(&times.stx_ctime, mapping->unloaded_ns)) {
            mapping->file.fd = -1;
            mapping->file.deleted = true;
        }
    }
}

bool overwritten_is_older(const struct batch_crash *crash, const char *path)
{
    struct statx times;
    return statx(AT_FDCWD, path, 0, STATX_MTIME, &times) == 0 &&
           !is_after(&times.stx_mtime, crash->event.start_ns + CLOCK_ERROR_SECONDS * NANOSECONDS);
}
