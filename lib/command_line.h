// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a command line, and prints its help, by a table of options. Options and operands may come
// in any order, and every command has --help and --version.
#pragma once

#include "lib/option.h"

struct command_line {
    bool wants_help, wants_version; // if either is set, the words after it were not read
    char **operands;                // ends with null
    size_t operand_count;
    size_t count_before_dashes; // of the operands that came before any "--"
};

// Reads argv from index 1, which it reorders, and sets members of *target. Only the rows of these
// `families` count, and those of none.
int command_line_parse(struct command_line *line, const struct option_row *rows, unsigned families,
                       void *target, int argc, char **argv, struct error *error);

// Whether `argument` is an option, of any family, whose value is the next argument.
bool command_line_value_follows(const struct option_row *rows, const char *argument);

void command_line_print_help(const struct option_row *rows, unsigned families);
