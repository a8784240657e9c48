// SPDX-License-Identifier: GPL-2.0-or-later
// Only what its owner alone could have written is believed in a store or a spool.
#pragma once

#include <sys/stat.h>

#include "lib/error.h"

// Fails if anyone except `owner` could have written the file or directory.
int trust_check(const struct stat *status, uid_t owner, struct error *error);

// Opens a directory, not through a symbolic link, and checks that it can be trusted.
int trust_open_directory(int parent, const char *name, uid_t owner, struct error *error);

// Opens STORE_ROOT in the store's directory, and tells who owns it. The owner is set even if
// permission is denied.
int trust_open_root(int store, uid_t *owner, struct error *error);
