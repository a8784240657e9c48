// SPDX-License-Identifier: GPL-2.0-or-later
// Variables in an environment that is laid out as /proc/PID/environ is.
#pragma once

#include <string.h>

#include "lib/strbuf.h"

// The variable's value, which is empty if it is not set.
static inline const char *environment_get(const struct strbuf *environment, const char *name)
{
    const size_t length = strlen(name);
    const char *entry = strbuf_text(environment);
    for (const char *end = entry + environment->length; entry < end; entry += strlen(entry) + 1)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    return "";
}
