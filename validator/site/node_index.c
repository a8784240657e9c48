// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/node_index.h"

#include <ctype.h>
#include <string.h>

static uint32_t shape_of(const char *name)
{
    const size_t length = strlen(name);
    size_t stem = length;
    while (stem && isdigit((unsigned char)name[stem - 1]))
        stem--;
    return (uint32_t)(stem << 16 | length);
}

static int compare_nodes(const void *left, const void *right)
{
    const struct indexed_node *one = left, *other = right;
    return one->shape != other->shape ? COMPARE(one->shape, other->shape)
                                      : strcmp(one->name, other->name);
}

static bool are_alike(const struct indexed_node *one, const struct indexed_node *other)
{
    return one->memory == other->memory &&
           strcmp(one->features ? one->features : "", other->features ? other->features : "") == 0;
}

void node_index_finish(node_index *index)
{
    VECTOR_FOREACH(node, index)
        node->shape = shape_of(node->name);
    VECTOR_SORT(index, compare_nodes);
    size_t kept = 0;
    VECTOR_FOREACH(node, index)
        if (!kept || compare_nodes(&index->items[kept - 1], node))
            index->items[kept++] = *node;
    index->count = kept;
    for (size_t i = kept; i-- > 0;) {
        struct indexed_node *node = &index->items[i];
        node->run_end =
            i + 1 < kept && are_alike(node, node + 1) ? node[1].run_end : (uint32_t)i + 1;
    }
}

size_t node_index_find(const node_index *index, const char *first, const char *last, size_t count)
{
    const struct indexed_node key = {first, .shape = shape_of(first)};
    const struct indexed_node *found = VECTOR_SEARCH(index, &key, compare_nodes);
    const size_t place = found ? (size_t)(found - index->items) : 0;
    return found && count <= index->count - place && strcmp(found[count - 1].name, last) == 0
               ? place
               : SIZE_MAX;
}
