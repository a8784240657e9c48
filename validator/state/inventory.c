// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/inventory.h"

#include "lib/cleanup.h"
#include "lib/slurm/hostlist.h"
#include "validator/layouts/fields.h"
#include "validator/state/record_reader.h"

enum {
    NODE_BASE_STATE_MASK = 0xf,
    NODE_DOWN = 1,
    NODE_FUTURE = 6,
    NODE_BASE_STATE_COUNT = 7,
    NODE_IS_DRAINING = 1 << 9,
    NODE_IS_SILENT = 1 << 11,
    NODE_IS_POWERED_DOWN = 1 << 12,
    NODE_IS_DYNAMIC = 1 << 26,
    PARTITION_STATE_COUNT = 4,
    PARTITION_CLEARING_FLAGS = 0x2ff00, // which only a request may have
};

static const struct binding node_bindings[] = {
    BIND(struct saved_node, name, FIELD(node, name)),
    BIND(struct saved_node, gres, FIELD(node, gres)),
    BIND(struct saved_node, reason, FIELD(node, reason)),
    BIND(struct saved_node, features, FIELD(node, features)),
    BIND(struct saved_node, memory, FIELD(node, real_memory)),
    BIND(struct saved_node, node_state, FIELD(node, node_state)),
    BIND(struct saved_node, last_response, FIELD(node, last_response)),
    BIND(struct saved_node, protocol, FIELD(node, protocol_version)),
    BIND(struct saved_node, cpus, FIELD(node, cpus)),
    BIND(struct saved_node, boards, FIELD(node, boards)),
    BIND(struct saved_node, sockets, FIELD(node, sockets)),
    BIND(struct saved_node, cores_per_socket, FIELD(node, cores_per_socket)),
    BIND(struct saved_node, threads_per_core, FIELD(node, threads_per_core)),
    BIND_END,
};
const struct view saved_node_view = {sizeof(struct saved_node), node_bindings};

static const struct binding partition_bindings[] = {
    BIND(struct saved_partition, name, FIELD(partition, name)),
    BIND(struct saved_partition, nodes, FIELD(partition, nodes)),
    BIND(struct saved_partition, max_minutes, FIELD(partition, max_time)),
    BIND(struct saved_partition, flags, FIELD(partition, flags)),
    BIND(struct saved_partition, state_up, FIELD(partition, state_up)),
    BIND_END,
};
const struct view saved_partition_view = {sizeof(struct saved_partition), partition_bindings};

// Nodes and partitions both begin with their name.
static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *keep(struct inventory *inventory, const char *text)
{
    char *copy = xstrdup(text);
    VECTOR_PUSH(&inventory->texts, copy);
    return copy;
}

static bool read_nodes(struct inventory *inventory, int directory, enum release target)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (state_file_open_as_loaded(&file, directory, &kind_node_state, target, NULL) != OPEN_OK)
        return false;
    inventory->nodes_saved = file.saved;
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &saved_node_view);
    for (struct saved_node node; record_reader_next(&reader, &node);) {
        if (!saved_node_is_valid(&node))
            return false;
        node.name = keep(inventory, node.name ? node.name : "");
        node.gres = keep(inventory, node.gres);
        node.reason = keep(inventory, node.reason);
        node.features = keep(inventory, node.features);
        inventory->has_dynamic_nodes |= saved_node_is_dynamic(&node);
        node.position = inventory->nodes.count;
        VECTOR_PUSH(&inventory->nodes, node);
    }
    return reader.result == READ_OK;
}

static bool read_partitions(struct inventory *inventory, int directory, enum release target)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (state_file_open_as_loaded(&file, directory, &kind_part_state, target, NULL) != OPEN_OK)
        return false;
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &saved_partition_view);
    for (struct saved_partition partition; record_reader_next(&reader, &partition);) {
        if (!saved_partition_is_valid(&partition))
            return false;
        partition.name = keep(inventory, partition.name ? partition.name : "");
        partition.nodes = keep(inventory, partition.nodes);
        VECTOR_PUSH(&inventory->partitions, partition);
    }
    return reader.result == READ_OK;
}

void inventory_read(struct inventory *inventory, int directory, enum release target)
{
    *inventory = (struct inventory){0};
    inventory->has_all_nodes = read_nodes(inventory, directory, target);
    inventory->has_all_partitions = read_partitions(inventory, directory, target);
    VECTOR_SORT(&inventory->nodes, compare_names);
    VECTOR_SORT(&inventory->partitions, compare_names);
}

void inventory_free(struct inventory *inventory)
{
    VECTOR_FOREACH(text, &inventory->texts)
        free(*text);
    VECTOR_FREE(&inventory->texts);
    VECTOR_FREE(&inventory->nodes);
    VECTOR_FREE(&inventory->partitions);
}

const struct saved_node *inventory_node(const struct inventory *inventory, const char *name)
{
    return VECTOR_SEARCH(&inventory->nodes, &name, compare_names);
}

const struct saved_partition *inventory_partition(const struct inventory *inventory,
                                                  const char *name)
{
    return VECTOR_SEARCH(&inventory->partitions, &name, compare_names);
}

// Any other node has the protocol that slurmctld assumes, or that of a slurmd which is gone.
static bool has_slurmd(const struct saved_node *node)
{
    return node->last_response && !(node->node_state & (NODE_IS_SILENT | NODE_IS_POWERED_DOWN)) &&
           (node->node_state & NODE_BASE_STATE_MASK) != NODE_FUTURE;
}

size_t inventory_list_slurmds(struct strbuf *out, const struct inventory *inventory,
                              enum release oldest, enum release newest)
{
    AUTO_FREE const char **names = xcalloc(inventory->nodes.count + 1, sizeof *names);
    size_t count = 0;
    VECTOR_FOREACH(node, &inventory->nodes) {
        const enum release release = release_from_protocol(node->protocol);
        if (has_slurmd(node) && release >= oldest && release <= newest)
            names[count++] = node->name;
    }
    hostlist_compress(out, names, count);
    return count;
}

bool saved_node_is_dynamic(const struct saved_node *node)
{
    return node->node_state & NODE_IS_DYNAMIC;
}

bool saved_node_is_down(const struct saved_node *node)
{
    return (node->node_state & NODE_BASE_STATE_MASK) == NODE_DOWN;
}

const char *saved_node_use_name(const struct saved_node *node)
{
    if ((node->node_state & NODE_BASE_STATE_MASK) == NODE_FUTURE)
        return "FUTURE";
    return saved_node_is_down(node) ? "DOWN" : node->node_state & NODE_IS_DRAINING ? "DRAIN" : "UP";
}

// The reason is _set_slurmd_addr()'s.
bool saved_node_lacks_address(const struct saved_node *node)
{
    return node->reason && strcmp(node->reason, "NO NETWORK ADDRESS FOUND") == 0;
}

const char *saved_partition_state_name(const struct saved_partition *partition)
{
    static const char *const names[PARTITION_STATE_COUNT] = {"INACTIVE", "DOWN", "DRAIN", "UP"};
    return names[partition->state_up];
}

bool saved_node_is_valid(const struct saved_node *node)
{
    return node->cpus && node->boards && node->sockets && node->cores_per_socket &&
           node->threads_per_core &&
           (node->node_state & NODE_BASE_STATE_MASK) < NODE_BASE_STATE_COUNT;
}

bool saved_partition_is_valid(const struct saved_partition *partition)
{
    return partition->state_up < PARTITION_STATE_COUNT &&
           !(partition->flags & PARTITION_CLEARING_FLAGS);
}
