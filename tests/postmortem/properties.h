// SPDX-License-Identifier: GPL-2.0-or-later
// What holds for any bytes, for the seeded test and the fuzzer.
#pragma once

#include <string.h>

#include "lib/cleanup.h"
#include "validator/postmortem/last_run.h"

// Every line that is shown is from the log.
static inline bool last_run_properties_hold(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *text = xstrndup(length ? (const char *)bytes : "", length);
    AUTO(crash_free) struct crash crash = {0};
    last_run_parse(&crash, xstrdup(text));
    last_run_file_in(text);
    VECTOR_FOREACH(line, &crash.last_errors)
        if (!strstr(text, *line))
            return false;
    return (!crash.fatal || strstr(text, crash.fatal)) &&
           (!last_run_job_in(text) || strpbrk(text, "123456789"));
}
