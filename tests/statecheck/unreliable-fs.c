// SPDX-License-Identifier: GPL-2.0-or-later
// A read-only view of a directory that behaves as NFS does at its worst.
//
//   unreliable-fs SOURCE MOUNTPOINT STALE_READS DELAY_MS
//
// The first STALE_READS reads that go past the start of a file fail with ESTALE, and each look-up
// takes DELAY_MS. The size of /peak-calls is the most look-ups that were ever under way at once.
#define FUSE_USE_VERSION 31

#include <fcntl.h>
#include <fuse.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/number.h"
#include "lib/timestamp.h"

static const char peak_path[] = "/peak-calls";

static int source;
static atomic_long stale_reads;
static uint64_t delay_ms;
static atomic_int calls;
static atomic_int peak_calls;

static const char *relative(const char *path)
{
    return path[1] ? path + 1 : ".";
}

static int get_attributes(const char *path, struct stat *status, struct fuse_file_info *file)
{
    (void)file;
    if (strcmp(path, peak_path) == 0) {
        *status = (struct stat){.st_mode = S_IFREG | 0444, .st_size = peak_calls};
        return 0;
    }
    const int now = ++calls;
    if (now > peak_calls)
        peak_calls = now;
    timestamp_sleep_ms((int64_t)delay_ms);
    calls--;
    return fstatat(source, relative(path), status, 0) < 0 ? -errno : 0;
}

static int read_file(const char *path, char *bytes, size_t size, off_t offset,
                     struct fuse_file_info *file)
{
    (void)file;
    if (offset > 0 && stale_reads-- > 0)
        return -ESTALE;
    AUTO_CLOSE int fd = openat(source, relative(path), O_RDONLY | O_CLOEXEC);
    // Short reads, so that even a small file fails part of the way through.
    const ssize_t count = fd < 0 ? -1 : pread(fd, bytes, size < 4096 ? size : 4096, offset);
    return count < 0 ? -errno : (int)count;
}

static int read_directory(const char *path, void *buffer, fuse_fill_dir_t fill, off_t offset,
                          struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
    (void)offset, (void)file, (void)flags;
    AUTO_CLOSEDIR DIR *directory =
        fdopendir(openat(source, relative(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!directory)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(directory));)
        fill(buffer, entry->d_name, NULL, 0, 0);
    return 0;
}

static void *start(struct fuse_conn_info *connection, struct fuse_config *config)
{
    (void)connection;
    config->direct_io = 1;
    config->attr_timeout = config->entry_timeout = 0;
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {
        .init = start, .getattr = get_attributes, .read = read_file, .readdir = read_directory};
    uint64_t stale;
    if (argc != 5 || !number_parse(argv[3], INT32_MAX, &stale) ||
        !number_parse(argv[4], INT32_MAX, &delay_ms) ||
        (source = open(argv[1], O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0) {
        fputs("usage: unreliable-fs SOURCE MOUNTPOINT STALE_READS DELAY_MS\n", stderr);
        return EXIT_FAILURE;
    }
    stale_reads = (long)stale;
    char foreground[] = "-f";
    return fuse_main(3, ((char *[]){argv[0], foreground, argv[2], NULL}), &operations, NULL);
}
