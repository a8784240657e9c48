// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/option.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lib/number.h"

int option_set_flag(const struct option_row *row, const char *text, void *member,
                    struct error *error)
{
    (void)row, (void)text, (void)error;
    *(bool *)member = true;
    return 0;
}

int option_set_text(const struct option_row *row, const char *text, void *member,
                    struct error *error)
{
    if (strlen(text) < row->least)
        return error_set(error, "the value is empty");
    *(const char **)member = text;
    return 0;
}

int option_set_path(const struct option_row *row, const char *text, void *member,
                    struct error *error)
{
    if (text[0] != '/')
        return error_set(error, "the value must be an absolute path");
    // The rest is left for what the program adds to it.
    if (strlen(text) > PATH_MAX / 2)
        return error_set(error, "the path is longer than %d bytes", PATH_MAX / 2);
    return option_set_text(row, text, member, error);
}

int option_set_choice(const struct option_row *row, const char *text, void *member,
                      struct error *error)
{
    char list[256] = "";
    for (unsigned i = 0; row->choices[i]; i++) {
        if (strcmp(text, row->choices[i]) == 0) {
            *(unsigned *)member = i;
            return 0;
        }
        const char *separator = row->choices[i + 1] ? ", " : " or ";
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? separator : "", row->choices[i]);
    }
    return error_set(error, "the value must be %s", list);
}

int option_set_number64(const struct option_row *row, const char *text, void *member,
                        struct error *error)
{
    uint64_t number = 0;
    if (!number_parse(text, row->most, &number) || number < row->least)
        return error_set(error, "\"%s\" is not a whole number from %" PRIu64 " to %" PRIu64, text,
                         row->least, row->most);
    *(uint64_t *)member = number;
    return 0;
}

int option_set_number32(const struct option_row *row, const char *text, void *member,
                        struct error *error)
{
    uint64_t number = 0;
    if (option_set_number64(row, text, &number, error) < 0)
        return -1;
    *(uint32_t *)member = (uint32_t)number;
    return 0;
}

int option_set_size(const struct option_row *row, const char *text, void *member,
                    struct error *error)
{
    (void)row;
    uint64_t size = 0;
    if (!number_parse_size(text, &size))
        return error_set(error, "\"%s\" is not a size, such as 64M", text);
    *(uint64_t *)member = MIN(size, INT64_MAX);
    return 0;
}

int option_apply_word(const struct option_row *rows, void *target, const char *word,
                      struct error *error)
{
    const size_t length = strcspn(word, "=");
    for (const struct option_row *row = rows; row->name; row++) {
        if (strlen(row->name) != length || strncmp(word, row->name, length) != 0)
            continue;
        if (!word[length])
            return error_set(error, "%s: it needs \"=\" and a value", word);
        return row->set(row, word + length + 1, (char *)target + row->offset, error) < 0
                   ? error_prefix(error, "%.100s", word)
                   : 1;
    }
    return 0;
}
