// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/query/timespec.h"

#include <string.h>
#include <strings.h>

#include "lib/number.h"

// What follows "now": nothing, or "-90", "+2hours", "-1w".
static bool parse_offset(const char *text, int64_t *offset)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {
        {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
    *offset = 0;
    if (!*text)
        return true;
    const char sign = *text++;
    uint64_t count;
    if ((sign != '+' && sign != '-') || !number_scan(&text, UINT32_MAX, &count))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
        if (strncasecmp(text, units[i].name, strlen(text)) == 0) {
            *offset = (sign == '-' ? -1 : 1) * (int64_t)count * units[i].seconds;
            return true;
        }
    }
    return false;
}

static bool parse_word(const char *text, struct tm *parts)
{
    static const struct {
        const char *word;
        int days;
        int hour;
    } words[] = {{"today", 0, 0},    {"midnight", 0, 0},   {"yesterday", -1, 0},
                 {"tomorrow", 1, 0}, {"elevenses", 0, 11}, {"noon", 0, 12},
                 {"fika", 0, 15},    {"teatime", 0, 16}};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (strcasecmp(text, words[i].word) == 0) {
            parts->tm_mday += words[i].days;
            parts->tm_hour = words[i].hour;
            return true;
        }
    }
    return false;
}

static bool parse_clock(const char *text, struct tm *parts)
{
    static const char *const formats[] = {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I %p"};
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        struct tm tried = *parts;
        const char *end = strptime(text, formats[i], &tried);
        if (end && !*end) {
            *parts = tried;
            return true;
        }
    }
    return false;
}

// A date, and perhaps a time of day after it.
static bool parse_date(const char *text, struct tm *parts)
{
    static const char *const formats[] = {"%Y-%m-%d", "%m/%d/%y", "%m.%d.%y", "%m/%d",
                                          "%m.%d",    "%m%d%y",   "%m%d"};
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        struct tm tried = *parts;
        const char *end = strptime(text, formats[i], &tried);
        if (!end || (*end && (!strchr("T- ", *end) || !parse_clock(end + 1, &tried))))
            continue;
        if (!strpbrk(formats[i], "yY") && tried.tm_mon > parts->tm_mon)
            tried.tm_year--;
        // mktime() would take 30 February for a day in March.
        struct tm normal = tried;
        if (timegm(&normal) == -1 || normal.tm_mday != tried.tm_mday || tried.tm_year < 70)
            continue;
        *parts = tried;
        return true;
    }
    return false;
}

int timespec_parse(const char *text, time_t now, int64_t *seconds, struct error *error)
{
    if (strncasecmp(text, "now", 3) == 0 && parse_offset(text + 3, seconds)) {
        *seconds += now;
        return 0;
    }
    struct tm parts;
    localtime_r(&now, &parts);
    parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
    if (!parse_word(text, &parts) && !parse_clock(text, &parts) && !parse_date(text, &parts))
        return error_set(error, "not a time: %s (try 2024-03-01T03:00, 03/01, 15:30 or now-2days)",
                         text);
    parts.tm_isdst = -1;
    *seconds = mktime(&parts);
    return 0;
}
