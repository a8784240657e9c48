// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/json.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "lib/text.h"
#include "lib/xalloc.h"

static json_object *checked(json_object *value)
{
    if (!value)
        xalloc_die();
    return value;
}

void json_release(json_object **value)
{
    json_object_put(*value);
    *value = NULL;
}

json_object *json_new_object(void)
{
    return checked(json_object_new_object());
}

json_object *json_new_array(void)
{
    return checked(json_object_new_array());
}

json_object *json_new_int(int64_t value)
{
    return checked(json_object_new_int64(value));
}

json_object *json_new_uint(uint64_t value)
{
    if (value <= INT64_MAX)
        return json_new_int((int64_t)value);
    // json-c 0.13 has no unsigned type, but prints a number as the digits that it is given.
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return checked(json_object_new_double_s((double)value, digits));
}

// json-c escapes only the controls below the space.
static bool is_beyond_ascii(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)bytes[i] > '~')
            return true;
    return false;
}

json_object *json_new_bytes(const char *bytes, size_t length)
{
    if (!bytes)
        return NULL;
    AUTO_STRBUF struct strbuf valid = {0};
    if (!text_is_utf8(bytes, length)) {
        text_to_utf8(&valid, bytes, length);
        bytes = valid.data;
        length = valid.length;
    }
    if (length > INT_MAX)
        xalloc_die();
    json_object *string = checked(json_object_new_string_len(bytes, (int)length));
    if (is_beyond_ascii(bytes, length)) {
        struct strbuf text = {0};
        text_json_string(&text, bytes, length);
        json_object_set_serializer(string, json_object_userdata_to_json_string, text.data,
                                   json_object_free_userdata);
    }
    return string;
}

json_object *json_new_text(const char *text)
{
    return text ? json_new_bytes(text, strlen(text)) : NULL;
}

json_object *json_new_document(int schema_version)
{
    json_object *document = json_new_object();
    json_set_int(document, "schema_version", schema_version);
    return document;
}

json_object *json_set(json_object *object, const char *key, json_object *value)
{
    if (json_object_object_add(object, key, value) < 0)
        xalloc_die();
    return value;
}

json_object *json_append(json_object *array, json_object *value)
{
    if (json_object_array_add(array, value) < 0)
        xalloc_die();
    return value;
}

void json_set_text(json_object *object, const char *key, const char *text)
{
    json_set(object, key, json_new_text(text));
}

void json_set_int(json_object *object, const char *key, int64_t value)
{
    json_set(object, key, json_new_int(value));
}

void json_set_uint(json_object *object, const char *key, uint64_t value)
{
    json_set(object, key, json_new_uint(value));
}

void json_set_bool(json_object *object, const char *key, bool value)
{
    json_set(object, key, checked(json_object_new_boolean(value)));
}

static const char *serialize(json_object *value, int flags)
{
    const char *text =
        json_object_to_json_string_ext(value, flags | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text)
        xalloc_die();
    return text;
}

const char *json_text(json_object *value)
{
    return serialize(value, JSON_C_TO_STRING_PLAIN);
}

void json_print(FILE *out, json_object *value)
{
    fprintf(out, "%s\n", serialize(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
}

void json_stream_begin(struct json_stream *stream, FILE *out, json_object *head, const char *key)
{
    *stream = (struct json_stream){.out = out};
    fputs("{\n", out);
    json_object_object_foreach(head, name, value)
        fprintf(out, "  \"%s\": %s,\n", name, json_text(value));
    fprintf(out, "  \"%s\": [", key);
}

void json_stream_add_text(struct json_stream *stream, const char *element)
{
    fputs(stream->count++ ? ",\n    " : "\n    ", stream->out);
    fputs(element, stream->out);
}

void json_stream_add(struct json_stream *stream, json_object *element)
{
    json_stream_add_text(stream, json_text(element));
    json_object_put(element);
}

void json_stream_end(struct json_stream *stream, json_object *tail)
{
    fputs(stream->count ? "\n  ]" : "]", stream->out);
    if (tail) {
        json_object_object_foreach(tail, name, value)
            fprintf(stream->out, ",\n  \"%s\": %s", name, json_text(value));
    }
    fputs("\n}\n", stream->out);
}
