// SPDX-License-Identifier: GPL-2.0-or-later
// Changes fields of one record, of any layout, and keeps the record well formed. Bytes that need no
// change are copied. A field that exists only for some values of another is added, in its empty
// form, or removed as that value changes; counts, flags and markers follow what they frame.
#pragma once

#include "lib/strbuf.h"
#include "validator/codec/decoder.h"

struct editor {
    const struct field *layout;
    release_number release;
    struct decoder *decoder;
    // The record as it stands. Any edit ends the life of its nodes, and of strings within it.
    struct strbuf bytes;
    const struct tree *tree;
};

// All zeroes may be closed too.
void editor_open(struct editor *editor, const struct field *layout, release_number release);
void editor_close(struct editor *editor);

// Starts on a copy of these bytes. False if they are not exactly one record.
bool editor_load(struct editor *editor, const void *bytes, size_t length);

// Starts on a record whose every field is empty.
void editor_load_empty(struct editor *editor);

// Null if the record lacks the field.
const struct node *editor_find(const struct editor *editor, const struct field_path *path);

// The number of editor_find()'s node, or 0.
uint64_t editor_number(const struct editor *editor, const struct field_path *path);

// The path of a node of editor->tree.
struct field_path editor_path(const struct editor *editor, const struct node *node);

// Each edit takes time linear in the record, and returns whether its bytes changed. It does nothing
// if the record lacks the field, if the field is of another type, or if the result would not
// decode.

// An integer, a time or a double's bits, cut to the field's width.
bool editor_set(struct editor *editor, const struct field_path *path, uint64_t value);
bool editor_set_string(struct editor *editor, const struct field_path *path, const char *text);
bool editor_set_array(struct editor *editor, const struct field_path *path, const uint64_t *values,
                      uint32_t count);
// `hex` is as Slurm writes it: "0x0F".
bool editor_set_bitmap(struct editor *editor, const struct field_path *path, uint32_t size,
                       const char *hex);

// Makes a field empty: zero, no string, no bitmap, no items, an absent group. Removes an element of
// a list, unless another field dictates the list's length.
bool editor_clear(struct editor *editor, const struct field_path *path);

// Makes an absent group present, or appends an element to a list. Every new field is empty.
bool editor_add(struct editor *editor, const struct field_path *path);

// Gives a field, with all within it, the value that it has in another record of the same release.
bool editor_copy(struct editor *editor, const struct field_path *path, const struct editor *from);
