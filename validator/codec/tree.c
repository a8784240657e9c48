// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/tree.h"

const struct node *node_find(const struct node *parent, const char *path)
{
    if (!parent)
        return NULL;
    const size_t length = strcspn(path, ".");
    NODE_FOREACH(child, parent) {
        const char *name = child->field->name;
        if (!child->is_element && strncmp(name, path, length) == 0 && !name[length])
            return path[length] ? node_find(child, path + length + 1) : child;
    }
    return NULL;
}

uint64_t node_number(const struct node *parent, const char *path, uint64_t otherwise)
{
    const struct node *node = node_find(parent, path);
    return node ? node->number : otherwise;
}

const char *tree_string(const struct tree *tree, const struct node *node)
{
    return node && node->number ? (const char *)tree->bytes + node->start + 4 : NULL;
}

struct wire_array tree_array(const struct tree *tree, const struct node *node)
{
    if (!node)
        return (struct wire_array){0};
    return (struct wire_array){
        .bytes = tree->bytes + node->start + (node->field->framing == FRAME_REST ? 0 : 4),
        .count = (uint32_t)node->number,
        .width = MAX(node->field->width, 1),
    };
}

struct wire_bitmap tree_bitmap(const struct tree *tree, const struct node *node)
{
    if (!node || node->number == NO_VAL || node->number == 0)
        return (struct wire_bitmap){0};
    const char *text = (const char *)tree->bytes + node->start + 8;
    return wire_bitmap_from_text(text, (uint32_t)node->number);
}
