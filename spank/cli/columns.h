// SPDX-License-Identifier: GPL-2.0-or-later
// The fields that `list --format` can show.
#pragma once

#include "lib/strbuf.h"
#include "spank/record/record.h"

#define COLUMNS_DEFAULT "Time,JobID,User,Node,Rank,Signal,Cause,Core,Program,Function"

struct column {
    const char *name;
    void (*write)(struct strbuf *out, const struct record *record, size_t offset);
    size_t offset; // of the member, for the writers that several columns share
};

extern const struct column columns[];
extern const size_t column_count;

// The column of that name in any letter case, or else the first whose name starts so, or null.
const struct column *columns_find(const char *name);

bool columns_is_numeric(const struct column *column);
