// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/codec/tree_diff.h"

#include "lib/strbuf.h"

struct comparison {
    const struct tree *before;
    const struct tree *after;
    struct strbuf path;
    tree_differences *differences;
};

static bool is_same(const struct comparison *comparison, const struct node *before,
                    const struct node *after)
{
    if (!before || !after)
        return !(before ? before : after)->number;
    const size_t length = before->end - before->start;
    return length == after->end - after->start &&
           memcmp(comparison->before->bytes + before->start,
                  comparison->after->bytes + after->start, length) == 0;
}

static const struct node *next_sibling(const struct node *node)
{
    return node + node->descendants + 1;
}

static bool has_member(const struct node *first, const struct node *end, const char *name)
{
    for (const struct node *node = first; node < end; node = next_sibling(node))
        if (strcmp(node->field->name, name) == 0)
            return true;
    return false;
}

static void compare(struct comparison *comparison, const struct node *before,
                    const struct node *after);

// The members are in one order, but one that depends on another's value may be on one side only.
static void compare_children(struct comparison *comparison, const struct node *before,
                             const struct node *after)
{
    const size_t length = comparison->path.length;
    const struct node *const before_end = next_sibling(before);
    const struct node *const after_end = next_sibling(after);
    const struct node *old = before + 1;
    const struct node *new = after + 1;
    for (size_t index = 0; old < before_end || new < after_end; index++) {
        const bool is_removed = old < before_end && !has_member(new, after_end, old->field->name);
        const bool is_added =
            !is_removed && (old == before_end || strcmp(old->field->name, new->field->name) != 0);
        if (node_wire(before) == WIRE_LIST)
            strbuf_printf(&comparison->path, "[%zu]", index);
        else
            strbuf_printf(&comparison->path, "%s%s", length ? "." : "",
                          (is_added ? new : old)->field->name);
        compare(comparison, is_added ? NULL : old, is_removed ? NULL : new);
        strbuf_truncate(&comparison->path, length);
        old = is_added ? old : next_sibling(old);
        new = is_removed ? new : next_sibling(new);
    }
}

static void compare(struct comparison *comparison, const struct node *before,
                    const struct node *after)
{
    if (is_same(comparison, before, after))
        return;
    if (before && after && before->descendants && after->descendants &&
        (node_wire(before) != WIRE_LIST || before->number == after->number))
        compare_children(comparison, before, after);
    else
        VECTOR_PUSH(
            comparison->differences,
            (struct tree_difference){field_path_of(strbuf_text(&comparison->path)), before, after});
}

void tree_diff(const struct tree *before, const struct tree *after, tree_differences *differences)
{
    struct comparison comparison = {before, after, .differences = differences};
    differences->count = 0;
    compare(&comparison, before->nodes.items, after->nodes.items);
    strbuf_free(&comparison.path);
}

void tree_differences_free(tree_differences *differences)
{
    VECTOR_FREE(differences);
}
