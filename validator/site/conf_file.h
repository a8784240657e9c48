// SPDX-License-Identifier: GPL-2.0-or-later
// A file with slurm.conf's syntax, and all that it includes, as lines of Key=Value pairs.
#pragma once

#include "lib/slurm/conf_reader.h"
#include "lib/slurm/conf_syntax.h"
#include "lib/vector.h"
#include "validator/layouts/conf_names.h"

struct conf_line {
    struct conf_place place;
    VECTOR(struct conf_pair) pairs; // up to the fault, if there is one
    char *fault;                    // why Slurm cannot read the line, or null
    char *text;                     // what the pairs point into
};

struct conf_file {
    enum name_set keys;
    VECTOR(struct conf_line) lines;
    struct conf_reader *reader; // owns the names of the files
};

#define AUTO_CONF_FILE AUTO(conf_file_free)

// Reads a file whose lines start with `keys`. With RELEASE_NONE, an Include may follow any
// release's rule. A line that Slurm would refuse is no failure, but a file that the caller cannot
// read is. Always call conf_file_free().
int conf_file_read(struct conf_file *file, const char *path, enum name_set keys,
                   enum release release, struct error *error);

void conf_file_free(struct conf_file *file);

// The first line that has a fault, or null.
const struct conf_line *conf_file_fault(const struct conf_file *file);

// Whether the line starts with `key`, in any letter case.
bool conf_line_starts_with(const struct conf_line *line, const char *key);

// The last value of `key` on the line, or null.
const char *conf_line_value(const struct conf_line *line, const char *key);
