// SPDX-License-Identifier: GPL-2.0-or-later
// Every field of one decoded record, with its place in the record's bytes: for dumps and edits.
#pragma once

#include "lib/vector.h"
#include "validator/codec/field_path.h"
#include "validator/codec/layout.h"

// A node's descendants follow it directly. The first node is the record itself.
struct node {
    const struct field *field;
    // An integer's value; the length of a string, with its NUL; the count of an array or a list; a
    // bitmap's size; whether a group is there.
    uint64_t number;
    uint32_t start; // within the record, framing included; a list's marker is not its element's
    uint32_t end;
    uint32_t descendants;
    bool is_element; // one record of the list `field`
};

struct tree {
    const uint8_t *bytes; // the record
    VECTOR(struct node) nodes;
};

// A list element or the record itself counts as a group.
static inline enum wire node_wire(const struct node *node)
{
    return node->is_element ? WIRE_GROUP : node->field->wire;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared
#define NODE_FOREACH(child, parent)                                                            \
    for (const struct node *child = (parent) + 1; (child) <= (parent) + (parent)->descendants; \
         (child) += (child)->descendants + 1)
// NOLINTEND(bugprone-macro-parentheses)

// Finds a descendant. Null if the record lacks it, or if `parent` is null.
const struct node *node_find(const struct node *parent, const struct field_path *path);

// The number of node_find()'s node, or `otherwise`.
uint64_t node_number(const struct node *parent, const struct field_path *path, uint64_t otherwise);

// The value of a node of each type. A null node gives no string, an empty array or no bitmap.
const char *tree_string(const struct tree *tree, const struct node *node);
struct wire_array tree_array(const struct tree *tree, const struct node *node);
struct wire_bitmap tree_bitmap(const struct tree *tree, const struct node *node);
