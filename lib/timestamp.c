// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/timestamp.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "lib/macros.h"

struct time_text timestamp_format(int64_t seconds)
{
    struct time_text result;
    const time_t time = (time_t)seconds;
    struct tm parts;
    if (!localtime_r(&time, &parts) || !strftime(result.text, sizeof result.text, "%FT%T", &parts))
        snprintf(result.text, sizeof result.text, "%" PRId64, seconds);
    return result;
}

struct time_text timestamp_duration(int64_t seconds)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};
    size_t unit = 0;
    while (unit + 1 < ARRAY_SIZE(units) && seconds < 2 * units[unit].seconds)
        unit++;
    const int64_t count = seconds / units[unit].seconds;
    struct time_text result;
    snprintf(result.text, sizeof result.text, "%" PRId64 " %s%s", count, units[unit].name,
             count == 1 ? "" : "s");
    return result;
}

int64_t timestamp_monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void timestamp_sleep_ms(int64_t milliseconds)
{
    struct timespec left = {.tv_sec = milliseconds / 1000,
                            .tv_nsec = milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) < 0 && errno == EINTR)
        continue;
}
