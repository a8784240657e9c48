// SPDX-License-Identifier: GPL-2.0-or-later
// The private directory in which a repair is made and checked before anything is replaced. It
// starts as links to the state's files; a repaired file takes the place of its link.
#pragma once

#include <stdio.h>

#include "validator/checks/subject.h"
#include "validator/state/state_file.h"

#define WORKSPACE_PREFIX ".statecheck-stage."

struct workspace {
    char *path;
    int directory;
    char *lone_path;
    struct subject subject; // the original's, moved here; it borrows from the original
    FILE *draft;
};

#define WORKSPACE_INIT ((struct workspace){.directory = -1})

// Makes the workspace within `parent`. It is removed by workspace_close(), and on SIGINT, SIGTERM
// or SIGHUP.
int workspace_open(struct workspace *workspace, const struct subject *subject, const char *parent,
                   struct error *error);
void workspace_close(struct workspace *workspace);

// Creates a file that is no state file. Null on failure.
FILE *workspace_create(const struct workspace *workspace, const char *name, struct error *error);

// One file at a time: write to workspace->draft, or copy to it, between the first and the last of
// these.
int workspace_begin(struct workspace *workspace, struct error *error);
int workspace_copy(struct workspace *workspace, struct state_file *from, uint64_t offset,
                   size_t length, struct error *error);
int workspace_commit(struct workspace *workspace, const struct state_kind *kind,
                     struct error *error);

// The name of every state file, with its .old and .new, ended by null.
const char *const *workspace_state_files(void);

// "hash.0" to "hash.9", ended by null.
extern const char *const workspace_hash_directories[];
