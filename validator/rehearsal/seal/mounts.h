// SPDX-License-Identifier: GPL-2.0-or-later
// The files that are seen inside the seal: the host's, read-only and at their usual paths, with
// parts of a scratch directory in memory mounted over them.
//
// A directory is "shadowed" when a scratch directory stands in its place, with each of its entries
// but the sockets mounted into that. It looks the same, but names can be added to it.
#pragma once

#include <stdint.h>

#include "lib/vector.h"
#include "validator/site/account.h"

// A directory inside that is empty at first, and belongs to the user.
#define MOUNTS_PRIVATE "/dev/rehearsal"

struct mounts {
    int host_root; // the host's own mounts, only ever asked what they would allow
    int lifeline;  // a socket that closes when the seal's caller ends
    struct account user;
    bool has_one_user; // in a user namespace, where nobody but `user` exists

    int scratch; // not itself visible inside
    dev_t scratch_device;
    VECTOR(ino_t) shadows;
    unsigned next_name;
};

// Makes every mount of this namespace read-only, and moves the process into the new view.
int mounts_build(struct mounts *mounts, uint64_t scratch_size, struct error *error);

// Has this process killed when its parent ends. Each change of its user cancels that.
void mounts_follow_parent(const struct mounts *mounts);

// Opens and makes files as the user, or again as the seal's owner. NFS may refuse root.
void mounts_act_as_user(const struct mounts *mounts, bool as_user);

// What access() says of an absolute path without links, on the host, to root or the user: 0 or an
// errno.
int mounts_ask_host(const struct mounts *mounts, const char *path, int mode, bool as_root);

// Whether a file is in scratch, and is not a shadow that stands for a directory of the host.
bool mounts_is_private(const struct mounts *mounts, dev_t device, ino_t inode);

// The rest return 0, or -1 with errno set.

// Mounts `name` of an open directory, with all that is mounted below it, over `path`.
int mounts_bind(int directory, const char *name, const char *path);

// Makes `name` in the scratch directory `to` stand for its namesake in `from`. `type` is readdir's.
int mounts_add_entry(int from, const char *name, unsigned char type, int to);

// The mount at `path` is read-only afterwards.
int mounts_protect(const char *path);

// Shadows a directory, unless it is in scratch already.
int mounts_shadow(struct mounts *mounts, const char *path);

// Makes a directory, and any that are missing above it, for the user.
int mounts_make_directory(struct mounts *mounts, const char *path);

// Lets the user search every directory above `path`.
int mounts_open_way(struct mounts *mounts, const char *path);

// Mounts a file of scratch at `path`, which need not exist.
int mounts_place(struct mounts *mounts, int directory, const char *name, const char *path);

// Puts a new, empty file of the user's at `path`, and returns a descriptor for writing it, or -1.
int mounts_replace_file(struct mounts *mounts, const char *path);

// The same, with `text` in it and open to every reader.
int mounts_write_file(struct mounts *mounts, const char *path, const char *text);
