// SPDX-License-Identifier: GPL-2.0-or-later
// The values in which two records of one layout and one release differ.
#pragma once

#include "validator/codec/tree.h"

// A node is null in the record that does not have the field.
struct tree_difference {
    struct field_path path;
    const struct node *before;
    const struct node *after;
};

typedef VECTOR(struct tree_difference) tree_differences;

// Fills `differences` anew, in the record's order. A group that only one record has, or a list
// whose length differs, is one difference.
void tree_diff(const struct tree *before, const struct tree *after, tree_differences *differences);

void tree_differences_free(tree_differences *differences);
