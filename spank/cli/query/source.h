// SPDX-License-Identifier: GPL-2.0-or-later
// The records that the caller may read: all of them for root, the store's owner and its group, and
// otherwise the caller's own, through the privileged reader.
#pragma once

#include "spank/cli/query/filter.h"
#include "spank/store/walk.h"

struct source {
    const char *dir;
    const struct filter *filter;
    bool heads_only; // see record_parse_head()

    // Gets each record that matches, oldest first, and may take it, leaving record_init().
    void (*visit)(const struct source *source, struct record *record);
    void *context;

    // Set by source_read(), and valid during a visit: the record's file.
    const char *text;
    size_t length;

    // Set by source_read().
    size_t skipped;
    bool own_only;
};

// Warns of files that it skips. Fails if the store cannot be read; `errnum` is ENOENT if there is
// no such directory.
int source_read(struct source *source, struct error *error);
