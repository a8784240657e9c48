// SPDX-License-Identifier: GPL-2.0-or-later
// Opens the files of a crashed process at once, before the job can delete them. The paths are the
// user's and may hang, so a child opens them, as the user, and sends back O_PATH descriptors.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/vector.h"
#include "spank/watcher/helper.h"

// How to reach the root directory of a contained process.
struct crash_file_place {
    uint32_t mount_namespace; // its inode number; 0 if the process is not contained
    uint32_t pid, parent_pid;
    uint64_t root_inode;
};

struct crash_file {
    char *path;       // as the process saw it
    char *inner_path; // from the top of its file system; may be null
    dev_t device;     // 0 if not known, and likewise the inode
    uint64_t inode;
    bool is_deleted;
    bool is_command; // to be looked up as the launch would
    struct crash_file_place place;
    int fd;
};

// What the tasks were launched with.
struct launch {
    struct strbuf directory, arguments, environment;
    int root; // or -1
    uint32_t mount_namespace;
};

struct crash_files {
    const struct account *account;
    const struct launch *launch;
    VECTOR(struct crash_file) table;
    VECTOR(uint32_t) image_namespaces; // see crash_files_skip_image()
    size_t requested;                  // the files before this one have been given to a child
    int replies;                       // to poll, or -1
    int64_t deadline;
};

#define CRASH_FILE_NONE SIZE_MAX

// Returns the index of an equal file, or of a new one, or CRASH_FILE_NONE. Takes over the paths.
size_t crash_files_add(struct crash_files *files, struct crash_file file);

// For a container whose image the analysis can read: keeps no file of its root file system open.
// Apptainer would wait for them, and then tell the job that it timed out.
void crash_files_skip_image(struct crash_files *files, uint32_t mount_namespace);

// Whether there is room for files that no backtrace needs.
bool crash_files_have_spare_room(const struct crash_files *files);

// Takes in replies and sends new requests. Returns true if none is outstanding.
bool crash_files_advance(struct crash_files *files);

// Closes and forgets them all.
void crash_files_clear(struct crash_files *files);
