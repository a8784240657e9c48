// SPDX-License-Identifier: GPL-2.0-or-later
// The members of a record as data, from which it is initialised, freed, written and read.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum field_type {
    FIELD_INT,
    FIELD_BOOL,
    FIELD_TEXT,
    FIELD_PATH, // text whose exact bytes must survive, UTF-8 or not
    FIELD_ADDRESS,
    FIELD_ENUM,
    FIELD_OBJECT,
    FIELD_LIST,
};

enum field_flag {
    FIELD_HEAD = 1,     // on the first line of the file, where record_parse_head() finds it
    FIELD_IDENTITY = 2, // never taken from the user's helper
    FIELD_ADDED = 4,    // the first line of an older file lacks it
};

struct field {
    const char *name; // null ends a table
    size_t offset;
    size_t size;
    enum field_type type;
    unsigned flags;
    const struct field *inner; // an object's table, or a list's element
    const char *const *names;  // of an enum
    size_t most;               // the number of an enum's names, or of a list's elements
};

// Every VECTOR has this shape.
struct field_list {
    char *items;
    size_t count;
    size_t capacity;
} __attribute__((may_alias));

// struct record itself, as an object.
extern const struct field field_record;

// These take a pointer to the member that `field` describes.
void field_init(const struct field *field, void *value);
void field_free(const struct field *field, void *value);

// A name that a later version added reads as the first, which says the least.
unsigned field_enum_value(const struct field *field, const char *name);
