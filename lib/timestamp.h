// SPDX-License-Identifier: GPL-2.0-or-later
// Times for people, and a clock for deadlines. Never allocates.
#pragma once

#include <stdint.h>

#define MICROSECONDS INT64_C(1000000) // in a second
#define DAY_SECONDS INT64_C(86400)

struct time_text {
    char text[32];
};

// Local time as Slurm prints it, "2024-03-01T03:00:00"; the bare number if it is no date.
struct time_text timestamp_format(int64_t seconds);

// A length of time in its largest sensible unit: "45 seconds", "3 hours".
struct time_text timestamp_duration(int64_t seconds);

// Milliseconds on a clock that never steps.
int64_t timestamp_monotonic_ms(void);

// Sleeps for at least this long, signals notwithstanding.
void timestamp_sleep_ms(int64_t milliseconds);
