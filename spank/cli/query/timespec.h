// SPDX-License-Identifier: GPL-2.0-or-later
// Times as sacct takes them: "2024-03-01T03:00", "03/01", "3:15 PM", "noon", "now-2days".
#pragma once

#include <stdint.h>
#include <time.h>

#include "lib/error.h"

// Reads a local time. A time of day is today's, and a date without a year is not in a later month.
int timespec_parse(const char *text, time_t now, int64_t *seconds, struct error *error);
