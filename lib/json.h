// SPDX-License-Identifier: GPL-2.0-or-later
// json-c with the project's guarantees: output is valid UTF-8 that cannot steer a terminal, and no
// allocation fails quietly.
#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/cleanup.h"

#define AUTO_JSON AUTO(json_release)

void json_release(json_object **value);

json_object *json_new_object(void);
json_object *json_new_array(void);
json_object *json_new_int(int64_t value);
json_object *json_new_uint(uint64_t value);

// A string with invalid UTF-8 replaced. Null gives JSON's null.
json_object *json_new_bytes(const char *bytes, size_t length);
json_object *json_new_text(const char *text);

// A new object that starts with "schema_version".
json_object *json_new_document(int schema_version);

// These take ownership of `value` and return it, so that containers can be nested in one line.
json_object *json_set(json_object *object, const char *key, json_object *value);
json_object *json_append(json_object *array, json_object *value);

void json_set_text(json_object *object, const char *key, const char *text);
void json_set_int(json_object *object, const char *key, int64_t value);
void json_set_uint(json_object *object, const char *key, uint64_t value);
void json_set_bool(json_object *object, const char *key, bool value);

// The value on one line; valid until `value` changes or is released.
const char *json_text(json_object *value);

// Writes the value, indented, and a newline.
void json_print(FILE *out, json_object *value);

// A document whose last member is an array too long to hold in memory: one element a line.
struct json_stream {
    FILE *out;
    size_t count;
};

// Writes the members of `head`, then opens the array `key`.
void json_stream_begin(struct json_stream *stream, FILE *out, json_object *head, const char *key);

// Writes `element` and releases it.
void json_stream_add(struct json_stream *stream, json_object *element);

void json_stream_add_text(struct json_stream *stream, const char *element);

// Closes the array, writes the members of `tail` if it is not null, and closes the document.
void json_stream_end(struct json_stream *stream, json_object *tail);
