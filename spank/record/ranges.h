// SPDX-License-Identifier: GPL-2.0-or-later
// A set of ranks or array tasks, written as "0-3,7". Its cost does not depend on a range's length.
#pragma once

#include "lib/strbuf.h"
#include "spank/record/record.h"

struct range {
    uint32_t first, last;
};

// Starts as all zeroes.
struct ranges {
    struct range *items; // in any order, and they may overlap
    size_t count;
    size_t capacity;
};

// Ignores RECORD_UNKNOWN, and any number that is too large.
void ranges_add(struct ranges *ranges, int64_t number);

// Adds a list, up to the first thing that is wrong in it.
void ranges_add_text(struct ranges *ranges, const char *text);

void ranges_add_ranks(struct ranges *ranges, const struct record *record);

bool ranges_contain(const struct ranges *ranges, int64_t number);

// Appends the shortest list, and returns how many numbers it names.
size_t ranges_fold(struct strbuf *out, struct ranges *ranges);

void ranges_free(struct ranges *ranges);
