// SPDX-License-Identifier: GPL-2.0-or-later
// A record from JSON that may have been damaged, or written by a user.
#include <string.h>

#include "spank/record/fields.h"
#include "spank/record/record.h"

enum {
    DEEPEST_NESTING = 16
};

static const char HEX_DIGITS[] = "0123456789abcdef";

static int decode(const struct field *field, json_object *json, void *value, struct error *error);

static void take_exact_path(json_object *object, const char *name, char **path)
{
    char key[64];
    snprintf(key, sizeof key, "%s_hex", name);
    const char *hex = json_object_get_string(json_object_object_get(object, key));
    if (!hex || hex[strspn(hex, HEX_DIGITS)])
        return;
    const size_t length = strlen(hex) / 2;
    free(*path);
    *path = xcalloc(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        (*path)[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
}

static int decode_address(const char *text, struct record_address *address, struct error *error)
{
    const size_t digits = strncmp(text, "0x", 2) == 0 ? strspn(text + 2, HEX_DIGITS) : 0;
    if (digits == 0 || digits > 16 || text[2 + digits])
        return error_set(error, "not an address");
    *address = RECORD_ADDRESS(strtoull(text, NULL, 16));
    return 0;
}

static int decode_object(const struct field *field, json_object *json, char *structure,
                         struct error *error)
{
    for (const struct field *member = field->inner; member->name; member++) {
        void *value = structure + member->offset;
        if (decode(member, json_object_object_get(json, member->name), value, error) < 0)
            return error_prefix(error, "%s", member->name);
        if (member->type == FIELD_PATH && *(char **)value && strstr(*(char **)value, "\uFFFD"))
            take_exact_path(json, member->name, value);
    }
    return 0;
}

static int decode_list(const struct field *field, json_object *json, struct field_list *list,
                       struct error *error)
{
    const size_t count = MIN(json_object_array_length(json), field->most);
    for (size_t i = 0; i < count; i++) {
        json_object *element = json_object_array_get_idx(json, i);
        if (!element)
            continue;
        list->items = xgrow(list->items, &list->capacity, count, field->inner->size);
        void *value = list->items + list->count++ * field->inner->size;
        field_init(field->inner, value);
        if (decode(field->inner, element, value, error) < 0)
            return -1;
    }
    return 0;
}

// Leaves *value as it is for JSON's null.
static int decode(const struct field *field, json_object *json, void *value, struct error *error)
{
    static const json_type json_types[] = {
        [FIELD_INT] = json_type_int,        [FIELD_BOOL] = json_type_boolean,
        [FIELD_TEXT] = json_type_string,    [FIELD_PATH] = json_type_string,
        [FIELD_ADDRESS] = json_type_string, [FIELD_ENUM] = json_type_string,
        [FIELD_OBJECT] = json_type_object,  [FIELD_LIST] = json_type_array,
    };
    if (!json)
        return 0;
    if (!json_object_is_type(json, json_types[field->type]))
        return error_set(error, "expected %s, found %s", json_type_to_name(json_types[field->type]),
                         json_type_to_name(json_object_get_type(json)));
    switch (field->type) {
    case FIELD_INT:
        *(int64_t *)value = MAX(json_object_get_int64(json), RECORD_UNKNOWN);
        break;
    case FIELD_BOOL:
        *(bool *)value = json_object_get_boolean(json);
        break;
    case FIELD_TEXT:
    case FIELD_PATH:
        *(char **)value = xstrdup(json_object_get_string(json));
        break;
    case FIELD_ENUM:
        *(unsigned *)value = field_enum_value(field, json_object_get_string(json));
        break;
    case FIELD_ADDRESS:
        return decode_address(json_object_get_string(json), value, error);
    case FIELD_OBJECT:
        return decode_object(field, json, value, error);
    case FIELD_LIST:
        return decode_list(field, json, value, error);
    }
    return 0;
}

static json_object *parse_json(const char *text, size_t length, struct error *error)
{
    json_tokener *tokener = json_tokener_new_ex(DEEPEST_NESTING);
    if (!tokener)
        xalloc_die();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *json = json_tokener_parse_ex(tokener, text, (int)length);
    const enum json_tokener_error failure = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    if (failure == json_tokener_continue)
        error_set(error, "it is cut short");
    else if (!json)
        error_set(error, "it is not JSON: %s", json_tokener_error_desc(failure));
    return json;
}

int record_parse(struct record *record, const char *text, size_t length, struct error *error)
{
    *record = record_init();
    if (length > RECORD_MAX_BYTES)
        return error_set(error, "it is larger than any record");
    AUTO_JSON json_object *json = parse_json(text, length, error);
    if (!json)
        return -1;
    json_object *version = NULL;
    if (!json_object_object_get_ex(json, "schema_version", &version) ||
        !json_object_is_type(version, json_type_int))
        return error_set(error, "it is not a crash record");
    if (json_object_get_int64(version) != RECORD_SCHEMA_VERSION)
        return error_set(error, "it has schema_version %s, and this version reads only %d",
                         json_text(version), RECORD_SCHEMA_VERSION);
    return decode(&field_record, json, record, error);
}
