// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/editor.h"

#include <assert.h>

#include "validator/codec/rewrite.h"

void editor_open(struct editor *editor, const struct field *layout, release_number release)
{
    *editor = (struct editor){layout, release, .decoder = decoder_new(layout, release, NULL)};
}

void editor_close(struct editor *editor)
{
    decoder_release(&editor->decoder);
    strbuf_free(&editor->bytes);
}

static bool decode(struct editor *editor, const struct strbuf *bytes)
{
    struct fault fault;
    editor->tree =
        decoder_tree(editor->decoder, (const uint8_t *)strbuf_text(bytes), bytes->length, &fault);
    return editor->tree && editor->tree->nodes.items->end == bytes->length;
}

bool editor_load(struct editor *editor, const void *bytes, size_t length)
{
    strbuf_truncate(&editor->bytes, 0);
    strbuf_append(&editor->bytes, bytes, length);
    return decode(editor, &editor->bytes);
}

void editor_load_empty(struct editor *editor)
{
    strbuf_truncate(&editor->bytes, 0);
    rewrite_record(&editor->bytes, editor->layout, editor->release, NULL, &(struct change){0});
    decode(editor, &editor->bytes);
    assert(editor->tree);
}

const struct node *editor_find(const struct editor *editor, const struct field_path *path)
{
    return node_find(editor->tree->nodes.items, path);
}

uint64_t editor_number(const struct editor *editor, const struct field_path *path)
{
    const struct node *node = editor_find(editor, path);
    return node ? node->number : 0;
}

struct field_path editor_path(const struct editor *editor, const struct node *node)
{
    AUTO_STRBUF struct strbuf text = {0};
    const struct node *root = editor->tree->nodes.items;
    for (const struct node *parent = root; parent != node;) {
        const struct node *child = parent + 1;
        size_t index = 0;
        for (; child + child->descendants < node; index++)
            child += child->descendants + 1;
        if (node_wire(parent) == WIRE_LIST)
            strbuf_printf(&text, "[%zu]", index);
        else
            strbuf_printf(&text, "%s%s", parent == root ? "" : ".", child->field->name);
        parent = child;
    }
    return field_path_of(strbuf_text(&text));
}

static bool apply(struct editor *editor, const struct change *change)
{
    AUTO_STRBUF struct strbuf after = {0};
    const struct strbuf *before = &editor->bytes;
    if (!change->node ||
        !rewrite_record(&after, editor->layout, editor->release, editor->tree, change) ||
        (after.length == before->length && !memcmp(after.data, before->data, after.length)))
        return false;
    if (!decode(editor, &after)) {
        decode(editor, before);
        return false;
    }
    strbuf_free(&editor->bytes);
    editor->bytes = TAKE(after, (struct strbuf){0});
    return true;
}

static bool replace(struct editor *editor, const struct node *node, const struct strbuf *bytes)
{
    return apply(editor, &(struct change){node, CHANGE_REPLACE, bytes->data, bytes->length});
}

static const struct node *find_typed(const struct editor *editor, const struct field_path *path,
                                     enum wire wire)
{
    const struct node *node = editor_find(editor, path);
    return node && node_wire(node) == wire ? node : NULL;
}

bool editor_set(struct editor *editor, const struct field_path *path, uint64_t value)
{
    const struct node *node = editor_find(editor, path);
    if (!node || !wire_is_number(node_wire(node)) || node->number == value)
        return false;
    AUTO_STRBUF struct strbuf bytes = {0};
    rewrite_put_integer(&bytes, value, node->field->width);
    return replace(editor, node, &bytes);
}

bool editor_set_string(struct editor *editor, const struct field_path *path, const char *text)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    rewrite_put_string(&bytes, text);
    return replace(editor, find_typed(editor, path, WIRE_STRING), &bytes);
}

bool editor_set_array(struct editor *editor, const struct field_path *path, const uint64_t *values,
                      uint32_t count)
{
    const struct node *node = find_typed(editor, path, WIRE_ARRAY);
    AUTO_STRBUF struct strbuf bytes = {0};
    rewrite_put_integer(&bytes, count, sizeof count);
    for (uint32_t i = 0; node && i < count; i++)
        rewrite_put_integer(&bytes, values[i], node->field->width);
    return replace(editor, node, &bytes);
}

bool editor_set_bitmap(struct editor *editor, const struct field_path *path, uint32_t size,
                       const char *hex)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    rewrite_put_integer(&bytes, size, sizeof size);
    rewrite_put_string(&bytes, hex);
    return replace(editor, find_typed(editor, path, WIRE_BITMAP), &bytes);
}

bool editor_clear(struct editor *editor, const struct field_path *path)
{
    return apply(editor, &(struct change){editor_find(editor, path), .kind = CHANGE_CLEAR});
}

bool editor_add(struct editor *editor, const struct field_path *path)
{
    return apply(editor, &(struct change){editor_find(editor, path), .kind = CHANGE_ADD});
}

bool editor_copy(struct editor *editor, const struct field_path *path, const struct editor *from)
{
    const struct node *theirs = editor_find(from, path);
    return theirs && from->release == editor->release &&
           apply(editor,
                 &(struct change){editor_find(editor, path), CHANGE_REPLACE,
                                  from->bytes.data + theirs->start, theirs->end - theirs->start});
}
