// SPDX-License-Identifier: GPL-2.0-or-later
// The syntax of slurm.conf: comments, escapes, continued lines, Key=Value pairs and numbers.
// It mirrors Slurm's parse_config.c. Nothing here knows what a key means.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"
#include "lib/strbuf.h"

#define CONF_SPACES " \t\n\v\f\r"

struct conf_lines {
    const char *rest; // the text that is still to be read
    const char *end;
    unsigned lines_read; // physical lines
    bool had_nul;        // in the last line read; Slurm does not see what follows it in that line
};

// Puts the next logical line in `line`, without its comment and escapes, and the number of its
// first physical line in *number. Returns false at the end of the text.
bool conf_next_line(struct conf_lines *lines, struct strbuf *line, unsigned *number);

struct conf_pair {
    const char *key;
    const char *value;
};

// Cuts the next pair out of the line at *cursor, in place. Returns 1 for a pair, 0 at the end of
// the line, and -1 if something else follows.
int conf_next_pair(char **cursor, struct conf_pair *pair, struct error *error);

// If the line is an Include, cuts its file name out in place and returns 1. Returns 0 for any
// other line, and -1 for an Include that slurmctld would not accept.
int conf_include(char *line, const char **name, struct error *error);

// Each of these reads a value as Slurm does, and leaves the result as it is if Slurm would not.

// `most` says how wide the number is: UINT16_MAX, UINT32_MAX or UINT64_MAX.
int conf_number(const struct conf_pair *pair, uint64_t most, uint64_t *number, struct error *error);

bool conf_boolean(const char *value, bool *truth);

// A time limit such as "90", "1:30:00" or "2-12". No limit is UINT32_MAX.
bool conf_minutes(const char *value, uint32_t *minutes);

bool conf_is_unlimited(const char *value);
