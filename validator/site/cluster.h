// SPDX-License-Identifier: GPL-2.0-or-later
// The nodes and partitions that slurmctld will have after its start: those of slurm.conf, and what
// it adds or overrides from node_state and part_state.
#pragma once

#include "validator/site/conf.h"
#include "validator/site/node_index.h"
#include "validator/site/startup.h"
#include "validator/state/inventory.h"

struct cluster {
    const struct conf *conf;
    enum release release;
    bool keeps_cores;         // node_state's, not slurm.conf's
    bool keeps_all;           // so its GRES and states too
    bool keeps_partitions;    // part_state adds to slurm.conf, and overrides it
    bool has_ranked_nodes;    // a topology orders the nodes, so their names do not
    bool sorts_dynamic_nodes; // by name among the others; else they follow, in node_state's order
    bool may_have_down_nodes;
    size_t dynamic_room; // how many nodes MaxNodeCount allows beyond slurm.conf's
    struct inventory saved;
    node_index saved_nodes;
    node_index nodes_after_start;
    size_t
        first_without_room; // the position in node_state from which dynamic nodes are not restored
};

struct cluster_node {
    const char *name;
    uint32_t cores;
    const char *gres;               // or null
    const struct conf_place *place; // null for a dynamic node
    size_t saved_position;          // in node_state; SIZE_MAX if it is not there
    bool is_sorted_by_name;
};

// `directory` holds the state, or is -1. `conf` must outlive the cluster.
void cluster_open(struct cluster *cluster, const struct conf *conf, int directory,
                  const struct target *target, enum startup_recovery recovery);
void cluster_close(struct cluster *cluster);

// Returns false for an unknown name. `node` may be null.
bool cluster_node(const struct cluster *cluster, const char *name, struct cluster_node *node);

// Orders two `struct cluster_node` as the target's table of nodes does, unless a topology ranks
// them. slurmctld reads every array of a job in that order.
int cluster_compare_nodes(const void *left, const void *right);

// Whether the node starts out DOWN. *place is the line that decides, or null if node_state does.
bool cluster_node_is_down(const struct cluster *cluster, const char *name,
                          const struct conf_place **place);

bool cluster_has_partition(const struct cluster *cluster, const char *name);

// Whether ReconfigFlags has `flag`, and the target heeds it at a start. `conf` may be null.
bool cluster_has_reconfig_flag(const struct conf *conf, const struct target *target,
                               const char *flag);

// Whether the start takes partitions from part_state. `conf` may be null.
bool cluster_keeps_partitions(const struct conf *conf, const struct target *target,
                              enum startup_recovery recovery);
