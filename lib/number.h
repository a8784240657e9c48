// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers from text and back. Never allocates, so it is safe inside slurmstepd.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Reads the decimal digits at *cursor and moves past them. Returns false, changing nothing, if
// there are none or their value is above `most`.
bool number_scan(const char **cursor, uint64_t most, uint64_t *value);

// The same for text that must be one number and nothing else: no sign, no spaces.
bool number_parse(const char *text, uint64_t most, uint64_t *value);

// A size such as "512", "64K" or "2G", in powers of 1024, in either letter case.
bool number_parse_size(const char *text, uint64_t *bytes);

struct size_text {
    char text[16];
};

// "512 B", "1.5 KiB", "78.0 MiB".
struct size_text number_format_size(uint64_t bytes);
