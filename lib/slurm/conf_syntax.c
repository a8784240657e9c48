// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/slurm/conf_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "lib/number.h"
#include "lib/text.h"

// Quotes do not protect a '#'; only a backslash does.
static size_t length_before_comment(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '#')
            return i;
        if (text[i] == '\\')
            i++;
    }
    return length;
}

// An odd run of backslashes continues a line, even with spaces or a comment after it.
static bool strip_continuation(const char *text, size_t *length)
{
    size_t end = *length;
    while (end > 0 && isspace((unsigned char)text[end - 1]))
        end--;
    size_t backslashes = 0;
    while (backslashes < end && text[end - 1 - backslashes] == '\\')
        backslashes++;
    if (backslashes % 2 == 0)
        return false;
    *length = end - 1;
    return true;
}

static void append_unescaped(struct strbuf *line, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\\' && i + 1 < length)
            i++;
        strbuf_putc(line, text[i]);
    }
}

bool conf_next_line(struct conf_lines *lines, struct strbuf *line, unsigned *number)
{
    if (lines->rest == lines->end)
        return false;
    strbuf_truncate(line, 0);
    *number = lines->lines_read + 1;
    lines->had_nul = false;
    bool continued = true;
    while (continued && lines->rest < lines->end) {
        const char *text = lines->rest;
        const char *newline = memchr(text, '\n', (size_t)(lines->end - text));
        const size_t whole = (size_t)((newline ? newline : lines->end) - text);
        lines->rest += whole + (newline != NULL);
        lines->lines_read++;

        const size_t seen = strnlen(text, whole);
        lines->had_nul |= seen < whole;
        size_t length = length_before_comment(text, seen);
        continued = strip_continuation(text, &length);
        append_unescaped(line, text, length);
    }
    return true;
}

static char *skip_spaces(char *text)
{
    return text + strspn(text, CONF_SPACES);
}

static int refuse(const char *text, struct error *error)
{
    if (text_starts_with(text, "\xef\xbb\xbf"))
        return error_set(error, "Slurm does not accept a byte-order mark; remove it");
    if (!strncasecmp(text, "include", strlen("include")))
        return error_set(error, "Include must start its line, and be followed by one file name");
    return error_set(error, "expected Key=Value, found \"%.*s\"", (int)MIN(strcspn(text, "\r"), 60),
                     text);
}

// Quotes count only when they enclose the whole value. Otherwise they are part of it.
static char *cut_value(char *text, char **rest)
{
    char *end = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (end && (!end[1] || isspace((unsigned char)end[1])))
        text++;
    else
        end = text + strcspn(text, CONF_SPACES);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return text;
}

int conf_next_pair(char **cursor, struct conf_pair *pair, struct error *error)
{
    char *key = skip_spaces(*cursor);
    if (!*key)
        return 0;
    char *key_end = key;
    while (isalnum((unsigned char)*key_end) || *key_end == '_' || *key_end == '.')
        key_end++;
    char *sign = skip_spaces(key_end);
    // Slurm accepts "+=" and its like here, and treats them as "=".
    if (*sign && strchr("-*+/", *sign))
        sign++;
    if (key_end == key || *sign != '=')
        return refuse(key, error);

    char *value = skip_spaces(sign + 1);
    *key_end = '\0';
    if (!*value)
        return error_set(error, "%s has no value", key);
    *pair = (struct conf_pair){key, cut_value(value, cursor)};
    return 1;
}

int conf_include(char *line, const char **name, struct error *error)
{
    const size_t keyword = strlen("include");
    if (strncasecmp(line, "include", keyword) != 0 || !isspace((unsigned char)line[keyword]))
        return 0;
    char *start = skip_spaces(line + keyword);
    char *end = start + strcspn(start, CONF_SPACES);
    if (end == start || *skip_spaces(end))
        return refuse(line, error);
    *end = '\0';
    if (strchr(start, '*'))
        return error_set(error, "Slurm does not expand the wildcard in Include %s", start);
    *name = start;
    return 1;
}

bool conf_is_unlimited(const char *value)
{
    return !strcasecmp(value, "UNLIMITED") || !strcasecmp(value, "INFINITE");
}

int conf_number(const struct conf_pair *pair, uint64_t most, uint64_t *number, struct error *error)
{
    if (conf_is_unlimited(pair->value)) {
        *number = most;
        return 0;
    }
    // Base 0, as in Slurm: "010" is eight.
    char *end;
    errno = 0;
    unsigned long long value = strtoull(pair->value, &end, 0);
    if (most > UINT16_MAX && value <= most && tolower((unsigned char)*end) == 'k') {
        value *= 1024;
        end++;
    }
    if (most == UINT64_MAX && *end)
        return error_set(error, "%s=%s is not a whole number without a unit", pair->key,
                         pair->value);
    if (*end || errno == ERANGE || pair->value[0] == '-' || value > most)
        return error_set(error, "%s=%s is not a number from 0 to %" PRIu64, pair->key, pair->value,
                         most);
    *number = value;
    return 0;
}

bool conf_boolean(const char *value, bool *truth)
{
    static const char *const words[] = {"no", "yes", "down", "up", "false", "true", "0", "1"};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (!strcasecmp(value, words[i])) {
            *truth = i % 2;
            return true;
        }
    }
    return false;
}

// It mirrors time_str2mins(), but accepts a few more odd spellings, such as "1:".
bool conf_minutes(const char *value, uint32_t *minutes)
{
    if (conf_is_unlimited(value) || !strcmp(value, "-1")) {
        *minutes = UINT32_MAX;
        return true;
    }
    uint64_t days = 0, parts[3] = {0};
    const bool has_days = strchr(value, '-');
    if (!strpbrk(value, "0123456789"))
        return false;
    if (has_days) {
        number_scan(&value, UINT32_MAX, &days);
        if (*value++ != '-')
            return false;
    }
    size_t count = 0;
    do
        number_scan(&value, UINT32_MAX, &parts[count++]);
    while (*value == ':' && count < ARRAY_SIZE(parts) && *++value);
    if (*value)
        return false;
    const uint64_t seconds = has_days || count == 3
                                 ? ((days * 24 + parts[0]) * 60 + parts[1]) * 60 + parts[2]
                                 : parts[0] * 60 + parts[1];
    *minutes = (uint32_t)MIN((seconds + 59) / 60, UINT32_MAX);
    return true;
}
