// SPDX-License-Identifier: GPL-2.0-or-later
// The nodes and partitions that the state knows of, for the checks that compare it with slurm.conf.
#pragma once

#include "lib/strbuf.h"
#include "lib/vector.h"
#include "validator/codec/binding.h"
#include "validator/layouts/release.h"

struct saved_node {
    const char *name;
    const char *gres;     // as in slurm.conf; null if it has none, and usually in 18.08
    const char *reason;   // or null
    const char *features; // or null
    uint64_t memory;      // in MiB
    int64_t last_response;
    uint32_t node_state;
    uint16_t protocol; // of its slurmd, once that has registered
    uint16_t cpus;
    uint16_t boards;
    uint16_t sockets; // of all boards
    uint16_t cores_per_socket;
    uint16_t threads_per_core;
    size_t position; // in node_state, which is in the order of the controller's table of nodes
};

struct saved_partition {
    const char *name;
    const char *nodes; // or null
    uint32_t max_minutes;
    uint32_t flags;
    uint16_t state_up;
};

extern const struct view saved_node_view;
extern const struct view saved_partition_view;

// Each list is sorted by name, and holds the records that precede any damage.
struct inventory {
    VECTOR(struct saved_node) nodes;
    VECTOR(struct saved_partition) partitions;
    int64_t nodes_saved; // when
    bool has_all_nodes;  // node_state was there and whole
    bool has_all_partitions;
    bool has_dynamic_nodes;
    VECTOR(char *) texts; // what the records point to
};

// Reads the files that a slurmctld of `target` would load. Their faults are for the checks of files
// to report, so this cannot fail.
void inventory_read(struct inventory *inventory, int directory, enum release target);
void inventory_free(struct inventory *inventory);

// Null for an unknown name.
const struct saved_node *inventory_node(const struct inventory *inventory, const char *name);
const struct saved_partition *inventory_partition(const struct inventory *inventory,
                                                  const char *name);

// Appends the host list of the nodes in use whose slurmd is of a release from `oldest` to `newest`.
// Returns how many there are.
size_t inventory_list_slurmds(struct strbuf *out, const struct inventory *inventory,
                              enum release oldest, enum release newest);

// Whether the node came from `slurmd -Z` or `scontrol create`, so that slurmctld makes it again
// from node_state without a line in slurm.conf.
bool saved_node_is_dynamic(const struct saved_node *node);

bool saved_node_is_down(const struct saved_node *node);

// "FUTURE", "DOWN", "DRAIN" or "UP": whether jobs may be put on it, whatever runs there now.
const char *saved_node_use_name(const struct saved_node *node);

// Whether slurmctld set it aside because its name does not resolve.
bool saved_node_lacks_address(const struct saved_node *node);

// "UP", "DOWN", "DRAIN" or "INACTIVE", of a valid partition.
const char *saved_partition_state_name(const struct saved_partition *partition);

// Whether slurmctld's loader accepts its state, and its counts or flags.
bool saved_node_is_valid(const struct saved_node *node);
bool saved_partition_is_valid(const struct saved_partition *partition);
