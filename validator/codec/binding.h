// SPDX-License-Identifier: GPL-2.0-or-later
// Which fields a reader wants, and where in its struct they go. Fields that nobody binds cost
// almost nothing to decode, and a bound field that the record lacks is left zero.
//
//   wire type          member type
//   integer, time      an integer at least as wide
//   string             const char *, null for no string
//   array, bitmap      struct wire_array, struct wire_bitmap
//   group              bool: is it there?
//   list               LIST_OF(element), through BIND_LIST
//
// Strings, arrays and bitmaps point into the decoded bytes, and lists into the decoder.
#pragma once

#include "validator/codec/field_path.h"

#define LIST_OF(type)                                                       \
    struct {                                                                \
        const type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                                       \
    }

struct binding {
    const struct field_path *path; // null ends the table
    size_t offset;
    size_t size;
    const struct view *element;
};

struct view {
    size_t size;
    const struct binding *bindings;
};

// clang-format off
#define MEMBER_SIZE(type, member) sizeof(__typeof__(((type *)0)->member))
#define BIND(type, member, path) {(path), offsetof(type, member), MEMBER_SIZE(type, member), NULL}
#define BIND_LIST(type, member, path, view) \
    {(path), offsetof(type, member), MEMBER_SIZE(type, member), (view)}
// For a view that is one value and no struct: a field, or each bare element of a list.
#define BIND_VALUE(type, path) {(path), 0, sizeof(type), NULL}
#define BIND_ELEMENT(type) BIND_VALUE(type, &(const struct field_path){""})
#define BIND_END {.path = NULL}
// clang-format on
