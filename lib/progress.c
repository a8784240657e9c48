// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/timestamp.h"

enum {
    REFRESH_MS = 200
};

static int64_t next_refresh;
static bool is_shown;

void progress_show(const char *task, uint64_t done, uint64_t total)
{
    const int64_t now = timestamp_monotonic_ms();
    if (!next_refresh)
        next_refresh = isatty(STDERR_FILENO) ? now : INT64_MAX;
    if (next_refresh == INT64_MAX || (total && now < next_refresh))
        return;
    next_refresh = now + REFRESH_MS;
    is_shown = true;
    if (total)
        fprintf(stderr, "\r\033[K%s: %.0f%%", task, 100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\r\033[K%s...", task);
}

void progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
