// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/number.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char size_units[] = "KMGTPE";

bool number_scan(const char **cursor, uint64_t most, uint64_t *value)
{
    const char *at = *cursor;
    uint64_t sum = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(sum, 10U, &sum) || __builtin_add_overflow(sum, *at - '0', &sum))
            return false;
    if (at == *cursor || sum > most)
        return false;
    *cursor = at;
    *value = sum;
    return true;
}

bool number_parse(const char *text, uint64_t most, uint64_t *value)
{
    uint64_t scanned;
    if (!number_scan(&text, most, &scanned) || *text)
        return false;
    *value = scanned;
    return true;
}

bool number_parse_size(const char *text, uint64_t *bytes)
{
    uint64_t count;
    if (!number_scan(&text, UINT64_MAX, &count))
        return false;
    unsigned shift = 0;
    if (*text) {
        const char *unit = strchr(size_units, toupper((unsigned char)*text));
        if (!unit || text[1])
            return false;
        shift = 10 * (unsigned)(unit - size_units + 1);
    }
    if (count > UINT64_MAX >> shift)
        return false;
    *bytes = count << shift;
    return true;
}

struct size_text number_format_size(uint64_t bytes)
{
    struct size_text result;
    if (bytes < 1024) {
        snprintf(result.text, sizeof result.text, "%u B", (unsigned)bytes);
        return result;
    }
    double scaled = (double)bytes / 1024;
    const char *unit = size_units;
    for (; scaled >= 1024; unit++)
        scaled /= 1024;
    snprintf(result.text, sizeof result.text, "%.1f %ciB", scaled, *unit);
    return result;
}
