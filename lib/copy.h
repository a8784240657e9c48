// SPDX-License-Identifier: GPL-2.0-or-later
// Copies and removals that follow no link: repair may run as root in a directory that SlurmUser
// can write to. Each name is one component, within the directory beside it.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "lib/error.h"

enum copy_flags {
    COPY_DURABLE = 1 << 0, // on disk on return
    COPY_EXACT = 1 << 1,   // fail if the owner or the label cannot be kept; add no permission
};

// Returns the descriptor, or -1.
int copy_open_directory(int parent, const char *name, struct error *error);

// The same, after making it with mode 0700 if it is not there.
int copy_make_directory(int parent, const char *name, struct error *error);

int copy_sync(int fd, const char *name, struct error *error);

// Returns -1 to end the walk with a failure.
typedef int entry_visitor(int directory, const char *name, void *context, struct error *error);
int copy_for_each(int directory, entry_visitor *visit, void *context, struct error *error);

// Gives `to` the owner, group, mode, ACL and SELinux label of `from`.
int copy_attributes(int from, int to, const char *name, unsigned flags, struct error *error);

// Gives what root has made to the owner of `model`, so that SlurmUser can go on where root stopped.
// Does nothing for another user, or to a file with other names.
void copy_give_to_owner_of(int model, int fd);

// Appends the bytes of `from` that lie at `offset` and after.
int copy_bytes(int from, uint64_t offset, int to, const char *name, struct error *error);

// Creates `name` with the bytes of one open file and the attributes of another.
int copy_create(int content, int model, int to, const char *name, unsigned flags,
                struct error *error);

// Copies the file `name` with the attributes of its namesake in `state`. If it has none, the copy
// is private to that directory's owner.
int copy_in_place_of(int from, const char *name, int state, int to, const char *new_name,
                     unsigned flags, struct error *error);

// Copies a file, a link as a link, or a directory with all in it. Anything else is passed over.
int copy_entry(int from, const char *name, int to, const char *new_name, unsigned flags,
               struct error *error);

// Whether two regular files have the same bytes, or are both missing.
bool copy_is_same(int directory, const char *name, int other_directory, const char *other_name);

// Removes whatever has this name, with all in it. That nothing has is no failure.
int copy_remove(int parent, const char *name, struct error *error);
int copy_remove_contents(int directory, struct error *error);

// Whether `path`, which need not exist yet, is or lies within the open directory.
bool copy_path_is_within(const char *path, int directory);
