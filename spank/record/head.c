// SPDX-License-Identifier: GPL-2.0-or-later
// A short cut for summaries, which would spend most of their time building json-c's objects.
// `make bench-crashlog` compares the two.
// It accepts the first line only exactly as record_to_text() writes it, and with no escapes in it.
// Anything else goes to record_parse(), which alone decides what is an error.
#include <string.h>

#include "lib/number.h"
#include "spank/record/fields.h"
#include "spank/record/record.h"

static bool skip(const char **cursor, const char *expected)
{
    const size_t length = strlen(expected);
    if (strncmp(*cursor, expected, length) != 0)
        return false;
    *cursor += length;
    return true;
}

static char *scan_text(const char **cursor)
{
    if (!skip(cursor, "\""))
        return NULL;
    const char *start = *cursor;
    const size_t length = strcspn(start, "\"\\\n");
    *cursor += length;
    return skip(cursor, "\"") ? xstrndup(start, length) : NULL;
}

static bool scan_members(const char **cursor, const struct field *fields, unsigned flags,
                         char *structure);

static bool scan_value(const char **cursor, const struct field *field, void *value)
{
    uint64_t number = 0;
    if (skip(cursor, "null"))
        return true;
    switch (field->type) {
    case FIELD_INT:
        if (!number_scan(cursor, INT64_MAX, &number))
            return false;
        *(int64_t *)value = (int64_t)number;
        return true;
    case FIELD_BOOL:
        *(bool *)value = skip(cursor, "true");
        return *(bool *)value || skip(cursor, "false");
    case FIELD_TEXT:
    case FIELD_PATH:
        *(char **)value = scan_text(cursor);
        return *(char **)value != NULL;
    case FIELD_ENUM: {
        AUTO_FREE char *name = scan_text(cursor);
        *(unsigned *)value = name ? field_enum_value(field, name) : 0;
        return name != NULL;
    }
    case FIELD_OBJECT:
        return skip(cursor, "{") && scan_members(cursor, field->inner, 0, value) &&
               skip(cursor, "}");
    default:
        return false;
    }
}

// Reads the members that have all of `flags`.
static bool scan_members(const char **cursor, const struct field *fields, unsigned flags,
                         char *structure)
{
    const char *opening = "\"";
    for (const struct field *field = fields; field->name; field++) {
        if ((field->flags & flags) != flags)
            continue;
        const char *start = *cursor;
        if (!skip(cursor, opening) || !skip(cursor, field->name) || !skip(cursor, "\":")) {
            *cursor = start;
            if (field->flags & FIELD_ADDED)
                continue;
            return false;
        }
        if (!scan_value(cursor, field, structure + field->offset))
            return false;
        opening = ",\"";
    }
    return true;
}

int record_parse_head(struct record *record, const char *text, size_t length, struct error *error)
{
    _Static_assert(RECORD_SCHEMA_VERSION == 1, "the line below names it");
    const char *cursor = text;
    *record = record_init();
    if (skip(&cursor, "{\"schema_version\":1,") &&
        scan_members(&cursor, field_record.inner, FIELD_HEAD, (char *)record) &&
        skip(&cursor, ",\n")) {
        // A file that was cut short, or has a zeroed block, does not pass for whole.
        const size_t rest = length - (size_t)(cursor - text);
        if (rest > 2 && strcspn(cursor, "\n") == rest - 1 && cursor[rest - 2] == '}' &&
            length <= RECORD_MAX_BYTES)
            return 0;
    }
    record_free(record);
    return record_parse(record, text, length, error);
}
