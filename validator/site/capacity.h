// SPDX-License-Identifier: GPL-2.0-or-later
// What a partition can give to a job: as it was saved, or as it will be after the start.
#pragma once

#include "validator/site/cluster.h"

// Nodes that are alike.
struct node_class {
    const char *features; // or null
    uint64_t memory;      // in MiB
    size_t count;
};

struct capacity {
    bool is_known; // false if the partition is absent, or its list of nodes cannot be read
    uint32_t max_minutes;
    VECTOR(struct node_class) classes;
    char *all_features; // of any of its nodes
};

struct demand {
    const char *constraint; // or null
    uint64_t memory;        // on each node
    size_t nodes;
};

void capacity_as_saved(struct capacity *capacity, const struct cluster *cluster,
                       const char *partition);
void capacity_after_start(struct capacity *capacity, const struct cluster *cluster,
                          const char *partition);
void capacity_free(struct capacity *capacity);

// Whether the two have the same classes of nodes.
bool capacity_has_same_nodes(const struct capacity *one, const struct capacity *other);

// Whether it has enough such nodes, busy or not.
bool capacity_meets(const struct capacity *capacity, const struct demand *demand);
