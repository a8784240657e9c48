// SPDX-License-Identifier: GPL-2.0-or-later
// The editor's one pass: walks a layout beside a decoded record, and copies it with one change.
#pragma once

#include "lib/strbuf.h"
#include "validator/codec/tree.h"

// In one record, of lists whose length another field dictates.
enum {
    MOST_NEW_ELEMENTS = 1 << 20
};

enum change_kind {
    CHANGE_NONE,
    CHANGE_REPLACE, // with `bytes`, framing included
    CHANGE_CLEAR,
    CHANGE_ADD,
};

struct change {
    const struct node *node;
    enum change_kind kind;
    const void *bytes;
    size_t length;
};

static inline bool wire_is_number(enum wire wire)
{
    return wire == WIRE_INTEGER || wire == WIRE_TIME || wire == WIRE_DOUBLE;
}

// Appends the changed record; with a null `tree`, an empty one. False if the change calls for a
// list too long to be real.
bool rewrite_record(struct strbuf *out, const struct field *layout, release_number release,
                    const struct tree *tree, const struct change *change);

void rewrite_put_integer(struct strbuf *out, uint64_t value, size_t width);
void rewrite_put_string(struct strbuf *out, const char *text);

// The empty form of a field that is neither a group nor a list.
void rewrite_put_empty(struct strbuf *out, const struct field *field);

// What a group's flag or marker holds if the group is there.
uint64_t rewrite_presence_mark(const struct field *group);
