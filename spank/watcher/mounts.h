// SPDX-License-Identifier: GPL-2.0-or-later
// The mounts that this process sees, read once when first needed.
#pragma once

#include <sys/types.h>

#include "lib/vector.h"

struct mount_entry {
    dev_t device;
    char *root;  // the directory of the file system that is mounted
    char *point; // where
    char *type;
    char *options; // of the file system
};

typedef VECTOR(struct mount_entry) mount_list;

const mount_list *mounts_all(void);

// Where `path`, which starts at the top of the file system, appears under this mount. Returns a new
// string, or null if it lies outside.
char *mounts_locate(const struct mount_entry *mount, const char *path);
