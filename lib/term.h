// SPDX-License-Identifier: GPL-2.0-or-later
// What a command needs of its terminal: colour, wrapped paragraphs, messages on stderr.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "lib/macros.h"

enum term_style {
    TERM_RESET,
    TERM_BOLD,
    TERM_DIM,
    TERM_RED,
    TERM_YELLOW,
    TERM_GREEN,
};

// The escape sequence for `style`, or "" unless `out` is a terminal and NO_COLOR is unset or empty.
const char *term_style(FILE *out, enum term_style style);

// Writes `label`, then `text`, escaped and ended with a newline. On a terminal, long lines are
// wrapped under the label's end. Elsewhere they stay whole, for grep and for logs.
void term_paragraph(FILE *out, const char *label, const char *text);
void term_format(FILE *out, const char *label, const char *format, ...) PRINTF_LIKE(3);

// Writes "PROGRAM: message" to stderr, escaped.
void term_message(const char *format, ...) PRINTF_LIKE(1);

// Flushes stdout. If any write to it has failed, says so and returns false.
bool term_finish_output(void);
