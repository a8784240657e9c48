// SPDX-License-Identifier: GPL-2.0-or-later
// A record to JSON.
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "lib/text.h"
#include "spank/record/fields.h"
#include "spank/record/record.h"

static json_object *encode(const struct field *field, const void *value, size_t longest_text);

// JSON holds only UTF-8, so any other path is given a second time, in hexadecimal.
static void add_exact_path(json_object *object, const char *name, const char *path, size_t longest)
{
    const size_t length = path ? strlen(path) : 0;
    if (length == 0 || length > longest || text_is_utf8(path, length))
        return;
    AUTO_STRBUF struct strbuf hex = {0};
    for (size_t i = 0; i < length; i++)
        strbuf_printf(&hex, "%02x", (unsigned char)path[i]);
    AUTO_FREE char *key = xasprintf("%s_hex", name);
    json_set_text(object, key, hex.data);
}

static void add_member(json_object *object, const struct field *field, const void *structure,
                       size_t longest_text)
{
    const void *value = (const char *)structure + field->offset;
    json_set(object, field->name, encode(field, value, longest_text));
    if (field->type == FIELD_PATH)
        add_exact_path(object, field->name, *(char *const *)value, longest_text);
}

static json_object *encode_address(const struct record_address *address)
{
    char text[sizeof "0x" + 16];
    snprintf(text, sizeof text, "0x%" PRIx64, address->value);
    return address->known ? json_new_text(text) : NULL;
}

static json_object *encode_object(const struct field *field, const void *value, size_t longest_text)
{
    json_object *object = json_new_object();
    for (const struct field *member = field->inner; member->name; member++)
        add_member(object, member, value, longest_text);
    return object;
}

static json_object *encode_list(const struct field *field, const struct field_list *list,
                                size_t longest_text)
{
    json_object *array = json_new_array();
    for (size_t i = 0; i < MIN(list->count, field->most); i++)
        json_append(array,
                    encode(field->inner, list->items + i * field->inner->size, longest_text));
    return array;
}

static json_object *encode(const struct field *field, const void *value, size_t longest_text)
{
    switch (field->type) {
    case FIELD_INT:
        return *(const int64_t *)value < 0 ? NULL : json_new_int(*(const int64_t *)value);
    case FIELD_BOOL:
        return json_object_new_boolean(*(const bool *)value);
    case FIELD_TEXT:
    case FIELD_PATH: {
        const char *text = *(char *const *)value;
        return text ? json_new_bytes(text, strnlen(text, longest_text)) : NULL;
    }
    case FIELD_ADDRESS:
        return encode_address(value);
    case FIELD_ENUM:
        return json_new_text(field->names[*(const unsigned *)value]);
    case FIELD_OBJECT:
        return encode_object(field, value, longest_text);
    case FIELD_LIST:
        return encode_list(field, value, longest_text);
    }
    return NULL;
}

json_object *record_to_json(const struct record *record)
{
    json_object *document = json_new_document(RECORD_SCHEMA_VERSION);
    for (const struct field *field = field_record.inner; field->name; field++)
        add_member(document, field, record, PATH_MAX);
    return document;
}

// One object on two lines, with the break after the comma that ends the head.
static char *encode_file(const struct record *record, size_t longest_text)
{
    AUTO_JSON json_object *head = json_new_document(RECORD_SCHEMA_VERSION);
    AUTO_JSON json_object *rest = json_new_object();
    for (const struct field *field = field_record.inner; field->name; field++)
        add_member(field->flags & FIELD_HEAD ? head : rest, field, record, longest_text);
    const char *first = json_text(head);
    return xasprintf("%.*s,\n%s\n", (int)strlen(first) - 1, first, json_text(rest) + 1);
}

char *record_to_text(const struct record *record)
{
    for (size_t longest_text = PATH_MAX;; longest_text /= 2) {
        AUTO_FREE char *text = encode_file(record, longest_text);
        if (strlen(text) <= RECORD_MAX_BYTES)
            return TAKE(text, NULL);
    }
}
