// SPDX-License-Identifier: GPL-2.0-or-later
// Rows of text, as aligned columns or in the parsable forms of Slurm's commands.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "lib/macros.h"

enum table_style {
    TABLE_ALIGNED,
    TABLE_PARSABLE,  // "a|b|"
    TABLE_PARSABLE2, // "a|b"
};

struct table_column {
    const char *title;
    bool align_right;
};

// Starts a table on `out`. `columns` must outlive it. Memory is bounded: an aligned table takes
// its widths from its first few thousand rows, and a wider cell after them pushes its row out.
struct table *table_begin(FILE *out, enum table_style style, bool with_header,
                          const struct table_column *columns, size_t column_count);

// Adds the next cell; a row ends when it is full. The text is escaped, "|" too in parsable forms.
// Null is an empty cell.
void table_text(struct table *table, const char *text);
void table_printf(struct table *table, const char *format, ...) PRINTF_LIKE(2);

// Writes what is left and frees the table.
void table_end(struct table *table);
