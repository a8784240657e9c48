// SPDX-License-Identifier: GPL-2.0-or-later
// A table of options. Each row gives an option's name, its help, and the member of a struct that it
// sets. lib/command_line.h reads a command line by such a table, and this module reads NAME=VALUE
// words. Never allocates, so it is safe inside slurmstepd.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/error.h"

struct option_row;

// Sets *member from `text`, which is null if no value was given and must outlive the member.
// Returns 0, or -1 with *member unchanged. The caller adds the option's name to the error.
typedef int option_setter(const struct option_row *row, const char *text, void *member,
                          struct error *error);

// A table ends with a row of zeros.
struct option_row {
    const char *name;
    char letter;            // of its short form, or 0
    const char *value_name; // null if it takes no value
    const char *help;       // null to leave it out of the help
    option_setter *set;
    size_t offset;
    uint64_t least, most; // for a number; for a text, `least` is its shortest length
    const char *const *choices;
    bool is_value_optional;
    unsigned family; // where commands share a table: which of them take it, or 0 for all
};

option_setter option_set_flag, option_set_text, option_set_path, option_set_choice,
    option_set_number32, option_set_number64, option_set_size;

// One of these follows a row's help. A member of the wrong type does not compile.
// clang-format off
#define OPTION_CALLS(type, member, setter) .set = (setter), .offset = offsetof(type, member)
#define OPTION_TYPED(type, member, ...) \
    OPTION_CALLS(type, member, _Generic(((type *)NULL)->member, __VA_ARGS__))
#define OPTION_FLAG(type, member) OPTION_TYPED(type, member, bool: option_set_flag)
#define OPTION_TEXT(type, member) OPTION_TYPED(type, member, const char *: option_set_text)
#define OPTION_ABSOLUTE_PATH(type, member) OPTION_TYPED(type, member, const char *: option_set_path)
#define OPTION_SIZE(type, member) \
    OPTION_TYPED(type, member, uint64_t: option_set_size, int64_t: option_set_size)
#define OPTION_NUMBER(type, member, from, to)                                                  \
    OPTION_TYPED(type, member, uint32_t: option_set_number32, uint64_t: option_set_number64,   \
                 int64_t: option_set_number64), .least = (from), .most = (to)
// The member becomes the value's index in `names`, which ends with null.
#define OPTION_CHOICE(type, member, names) \
    OPTION_TYPED(type, member, unsigned: option_set_choice), .choices = (names)
// clang-format on

// Applies one "NAME=VALUE" word to *target. Returns 1 if it did, 0 if no row has that name, and -1,
// changing nothing, if the value is bad.
int option_apply_word(const struct option_row *rows, void *target, const char *word,
                      struct error *error);
