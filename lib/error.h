// SPDX-License-Identifier: GPL-2.0-or-later
// A failure's explanation, filled in by the function that failed and printed by the command.
// Never allocates, so it is safe inside slurmstepd.
#pragma once

#include "lib/macros.h"

struct error {
    int errnum; // the errno behind the failure, or 0
    char text[1024];
};

// Each of these accepts a null `error`, keeps errno, and returns -1.

// Sets the text.
int error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);

// Sets the text, followed by ": " and the description of errno.
int error_sys(struct error *error, const char *format, ...) PRINTF_LIKE(2);

// Puts context and ": " in front of the text that is already there.
int error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);
