// SPDX-License-Identifier: GPL-2.0-or-later
// Nodes in an order in which each range of a host list is one stretch, so that a partition costs
// its ranges and not its nodes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/vector.h"

struct indexed_node {
    const char *name;
    const char *features; // or null
    uint64_t memory;      // in MiB
    uint32_t shape;       // where the number that ends the name begins, and the name's length
    uint32_t run_end;     // the place after the last of the like nodes that follow it
};

typedef VECTOR(struct indexed_node) node_index;

// Call it once all nodes are in. Of two with one name, one stays.
void node_index_finish(node_index *index);

// The place of `first`, if the index has all `count` names from there to `last`; else SIZE_MAX.
size_t node_index_find(const node_index *index, const char *first, const char *last, size_t count);
