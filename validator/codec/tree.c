// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/tree.h"

#include "lib/number.h"

static const struct node *find_member(const struct node *group, const char *name, size_t length)
{
    NODE_FOREACH(child, group)
        if (!child->is_element && strncmp(child->field->name, name, length) == 0 &&
            !child->field->name[length])
            return child;
    return NULL;
}

static const struct node *find_element(const struct node *list, uint64_t index)
{
    if (node_wire(list) == WIRE_LIST)
        NODE_FOREACH(element, list)
            if (index-- == 0)
                return element;
    return NULL;
}

const struct node *node_find(const struct node *parent, const struct field_path *path)
{
    const struct node *node = parent;
    for (const char *rest = path->text; node && *rest; rest += *rest == '.') {
        const size_t length = strcspn(rest, ".[");
        uint64_t index;
        if (length) {
            node = find_member(node, rest, length);
            rest += length;
        } else if (*rest++ == '[' && number_scan(&rest, UINT32_MAX, &index) && *rest++ == ']') {
            node = find_element(node, index);
        } else {
            return NULL;
        }
    }
    return node;
}

uint64_t node_number(const struct node *parent, const struct field_path *path, uint64_t otherwise)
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
