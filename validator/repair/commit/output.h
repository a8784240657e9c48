// SPDX-License-Identifier: GPL-2.0-or-later
// A repaired copy of the whole state directory.
#pragma once

#include "validator/repair/plan/context.h"

struct output {
    char *path;
    int directory;
    bool was_made;
    bool is_complete;
};

#define OUTPUT_INIT ((struct output){.directory = -1})

// `path` must be new or an empty directory, outside the state.
int output_open(struct output *output, const char *path, const struct subject *subject,
                struct error *error);

// Copies all that is in the subject but core files, with the workspace's files in place of their
// own.
int output_write(struct output *output, const struct repair *repair, struct error *error);

// Leaves nothing of an output that is not complete.
void output_close(struct output *output);
