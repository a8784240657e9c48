// SPDX-License-Identifier: GPL-2.0-or-later
// The lines of slurm.conf, or of another file with its syntax, with every Include followed.
// It mirrors s_p_parse_file() in Slurm's parse_config.c.
#pragma once

#include <stdbool.h>

#include "lib/cleanup.h"
#include "lib/error.h"

// Where the relative name in an Include starts from. Slurm changed this between releases.
enum conf_include_base {
    CONF_INCLUDE_FROM_EITHER, // the first file's directory if the name exists there
    CONF_INCLUDE_FROM_INCLUDER,
    CONF_INCLUDE_FROM_FIRST_FILE,
};

struct conf_place {
    const char *file;
    unsigned line; // the first, if the line is continued
};

struct conf_reader;

#define AUTO_CONF_READER AUTO(conf_reader_close)

// Returns null if the file cannot be read.
struct conf_reader *conf_reader_open(const char *path, enum conf_include_base base,
                                     struct error *error);

// Returns 1 and the next line that is not blank or an Include, without its comment and escapes.
// The caller may change the line, which lasts until the next call. Returns 0 at the end, and -1
// for a line that Slurm refuses, after which reading can go on. *place is set for 1 and for -1, and
// its file's name lasts until the reader is closed.
int conf_reader_next(struct conf_reader *reader, char **line, struct conf_place *place,
                     struct error *error);

// Frees *reader, which may be null, and makes it null.
void conf_reader_close(struct conf_reader **reader);

// `name` as a path, if it is relative to the directory of `file`. The caller frees it.
char *conf_path_beside(const char *file, const char *name);
