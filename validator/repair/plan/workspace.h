// SPDX-License-Identifier: GPL-2.0-or-later
// The private directory in which a repair is made and checked before anything is replaced. It
// starts as links to the state's files; a repaired file takes the place of its link.
#pragma once

#include <stdio.h>

#include "lib/strbuf.h"
#include "validator/checks/subject.h"
#include "validator/state/state_file.h"

#define STAGE_PREFIX ".statecheck-stage."

struct stage {
    char *path;
    int directory;
    char *lone_path;
    struct subject subject; // the original's, moved here; it borrows from the original
    FILE *draft;
};

#define STAGE_INIT ((struct stage){.directory = -1})

// Makes the stage within `parent`. It is removed by stage_close(), and on SIGINT, SIGTERM or
// SIGHUP.
int stage_open(struct stage *stage, const struct subject *subject, const char *parent,
               struct error *error);
void stage_close(struct stage *stage);

// Creates a file that is no state file. Null on failure.
FILE *stage_create(const struct stage *stage, const char *name, struct error *error);

// One file at a time: write to stage->draft, or copy to it, between the first and the last of
// these.
int stage_begin(struct stage *stage, struct error *error);
int stage_copy(struct stage *stage, struct state_file *from, uint64_t offset, size_t length,
               struct error *error);
int stage_commit(struct stage *stage, const struct state_kind *kind, struct error *error);

// Appends a whole file of this kind that has no records.
void stage_empty_header(struct strbuf *out, const struct state_kind *kind, enum release release,
                        int64_t saved);

// The name of every state file, with its .old and .new, ended by null.
const char *const *stage_state_files(void);

// "hash.0" to "hash.9", ended by null.
extern const char *const stage_hash_directories[];
