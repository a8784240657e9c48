// SPDX-License-Identifier: GPL-2.0-or-later
// The record of one repair in place: the state before it, and what it put there. docs/repair.md
// gives the format.
#pragma once

#include "validator/repair/plan/context.h"

// The directory that holds a state directory's backups.
struct backup_store {
    char *path;
    char *state_path; // with no link in it
    int state;        // not owned
    int directory;    // -1 until it exists
    bool was_made;
};

#define BACKUP_STORE_INIT ((struct backup_store){.directory = -1})

// `path` is --backup-dir, or null for the usual place. Opens the store if it is there, and removes
// what a killed repair left unfinished in it.
int backup_store_open(struct backup_store *store, const char *path, const struct subject *subject,
                      struct error *error);
int backup_store_create(struct backup_store *store, struct error *error);

// Removes a store that was made for nothing.
void backup_store_close(struct backup_store *store);

enum backup_status {
    BACKUP_UNFINISHED, // not under its name yet: the state is untouched
    BACKUP_STARTED,    // each file may be as before or as after
    BACKUP_DONE,
    BACKUP_UNDONE,
};

struct backup {
    const struct backup_store *store;
    char *name;
    int directory;
    int before;
    int after; // a file that the repair changed and that is not here was removed
    enum backup_status status;
    VECTOR(const struct state_kind *) files; // that the repair changed
    job_ids job_directories;                 // that it removed
};

#define BACKUP_INIT ((struct backup){.directory = -1, .before = -1, .after = -1})

// Writes an unfinished backup, which takes the repaired files out of the workspace.
int backup_write(struct backup *backup, const struct backup_store *store,
                 const struct repair *repair, struct error *error);

// The new status is on disk on return.
int backup_set_status(struct backup *backup, enum backup_status status, struct error *error);

// Opens the latest backup of this state that is not undone. Returns whether there is one, or -1.
int backup_open_latest(struct backup *backup, const struct backup_store *store,
                       struct error *error);

// Removes a backup that is unfinished.
void backup_close(struct backup *backup);
