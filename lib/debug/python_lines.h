// SPDX-License-Identifier: GPL-2.0-or-later
// Decodes the tables that map CPython's instructions to lines. A table may hold anything.
#pragma once

#include "lib/debug/process_image.h"
#include "lib/debug/python_versions.h"

// The line of the instruction that is `offset` bytes into its code, or 0 if it has none.
int python_line_at(enum python_line_table format, struct byte_span table, int first_line,
                   uint64_t offset);
