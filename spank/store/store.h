// SPDX-License-Identifier: GPL-2.0-or-later
// Writing to a store, as the account that owns it.
#pragma once

#include "spank/record/record.h"
#include "spank/store/filename.h"
#include "spank/store/trust.h"

// The group that may read a whole store, and that the privileged reader runs with.
#define STORE_GROUP "slurm-crashlog"
#define STORE_DIRECTORY_MODE (S_ISGID | 0750)

struct store {
    const char *dir;
    uid_t owner;
    gid_t group; // for a store that has yet to be made
    int root;    // STORE_ROOT, once it is open
};

#define STORE_INIT ((struct store){.root = -1})
#define AUTO_STORE AUTO(store_close)

// Opens the store. One that is missing is made, for `group` to read if there is such a group. Fails
// if it is not `owner`'s. The caller must be root or the owner.
int store_open(struct store *store, const char *dir, const char *owner, const char *group,
               struct error *error);
void store_close(struct store *store);

// What the file of a record with a valid identity is named after.
struct filename_key store_key(const struct record *record);

// Files `text`, the text of `record`. Doing so again changes nothing, so delivery can be repeated.
int store_put(const struct store *store, const struct record *record, const char *text,
              bool durable, struct error *error);

// True for the first caller, on any node, to claim the job of a record that has been put, on that
// record's day.
bool store_claim_job(const struct store *store, const struct record *record);

// Writes a hidden file in the directory and removes it, to see that a record could be written.
int store_probe_directory(int directory, struct error *error);

// File systems may squash root, so root uses them as the store's owner, and then restores this.
struct file_identity {
    uid_t user;
    gid_t group;
    mode_t umask;
};

#define AUTO_IDENTITY AUTO(store_restore_identity)

struct file_identity store_act_as_owner(const struct store *store);
void store_restore_identity(const struct file_identity *before);
