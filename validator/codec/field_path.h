// SPDX-License-Identifier: GPL-2.0-or-later
// The name of a field within a record. It is a type so that a bare string cannot be used for one:
// code takes its paths from layouts/fields.h, where a test checks each against the layouts.
#pragma once

#include <stddef.h>

struct field_path {
    char text[96]; // "job_id", "details.requeue" within a group, "steps[1].name" within a list
};

// The path of `member` in element `index` of `list`; with a null `member`, that of the element
// itself. It lasts until the end of the enclosing block.
#define FIELD_IN(list, index, member) field_path_in(&(struct field_path){""}, list, index, member)

// For a path that comes from data, and not from the code. One that is too long names no field.
struct field_path field_path_of(const char *text);

const struct field_path *field_path_in(struct field_path *result, const struct field_path *list,
                                       size_t index, const struct field_path *member);
