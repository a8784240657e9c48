// SPDX-License-Identifier: GPL-2.0-or-later
// Whole-file reads, and writes that never leave a partial file. Never exits, so it is safe inside
// slurmstepd. Paths are relative to `directory`, which may be AT_FDCWD.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "lib/error.h"

// Opens a regular file for reading, with `flags` (such as O_NOFOLLOW) added, and fills *status.
// Refuses a FIFO, a device or a directory without blocking on it. Returns the descriptor, or -1.
int file_open_regular(int directory, const char *path, int flags, struct stat *status,
                      struct error *error);

// Reads a regular file of at most `limit` bytes into a new buffer, with a NUL after its end.
// `length` may be null. Returns null on failure.
char *file_read(int directory, const char *path, size_t limit, size_t *length, struct error *error);

// Reads until `length` bytes or the end of the file. Returns the count, or -1 with errno set.
ssize_t file_pread_all(int fd, void *bytes, size_t length, off_t offset);

// Writes every byte. Returns 0, or -1 with errno set.
int file_write_all(int fd, const void *bytes, size_t length);

// Whether two paths lead to one file. Where one leads nowhere, whether they are spelt alike.
bool file_is_same(const char *path, const char *other);

// Makes a network file system forget which names a directory held, if another host has changed it.
void file_refresh_directory(int directory);

// Lists a directory, and takes its descriptor over. Returns null with errno set, also for an `fd`
// of -1.
DIR *file_list(int fd);

// Makes a directory and any missing parents; the parents get mode 0755.
int file_make_directories(const char *path, mode_t mode, struct error *error);

// A file being written under a hidden name beside its destination.
struct file_draft {
    int fd;
    int parent; // the destination's directory
    char name[NAME_MAX + 1];
    char temporary[NAME_MAX + 1];
};

#define FILE_DRAFT_INIT ((struct file_draft){.fd = -1, .parent = -1})

// Creates the draft with exactly `mode`, whatever the umask. Write to draft->fd.
int file_draft_open(struct file_draft *draft, int directory, const char *path, mode_t mode,
                    struct error *error);

// Renames the draft into place. If `durable`, the file and its name are on disk on return.
int file_draft_commit(struct file_draft *draft, bool durable, struct error *error);

// Closes the draft, and removes it unless it was committed. Call it after every open.
void file_draft_close(struct file_draft *draft);

// Replaces a file with `bytes`, through a draft.
int file_replace(int directory, const char *path, const void *bytes, size_t length, mode_t mode,
                 bool durable, struct error *error);
