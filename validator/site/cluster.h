// SPDX-License-Identifier: GPL-2.0-or-later
// The nodes and partitions that slurmctld will have after its start: those of slurm.conf, and what
// it adds or overrides from node_state and part_state.
#pragma once

#include "validator/format/inventory.h"
#include "validator/site/conf.h"
#include "validator/site/startup.h"

struct cluster {
    const struct conf *conf;
    enum release release;
    bool keeps_cores; // node_state's, not slurm.conf's
    bool keeps_gres;
    bool keeps_partitions;  // part_state adds to slurm.conf, and overrides it
    bool has_ranked_nodes;  // a topology orders the nodes, so their names do not
    size_t dynamic_room;    // how many nodes MaxNodeCount allows beyond slurm.conf's
    struct inventory saved; // empty unless one of the above calls for it
    const struct saved_node *first_without_room;
};

struct cluster_node {
    const char *name;
    uint32_t cores;
    const char *gres;               // or null
    const struct conf_place *place; // null for a dynamic node
};

// `directory` holds the state, or is -1. `conf` must outlive the cluster.
void cluster_open(struct cluster *cluster, const struct conf *conf, int directory,
                  enum release release, enum startup_recovery recovery);
void cluster_close(struct cluster *cluster);

// Returns false for an unknown name. `node` may be null.
bool cluster_node(const struct cluster *cluster, const char *name, struct cluster_node *node);

bool cluster_has_partition(const struct cluster *cluster, const char *name);

// Whether the start takes partitions from part_state. `conf` may be null.
bool cluster_keeps_partitions(const struct conf *conf, enum release release,
                              enum startup_recovery recovery);
