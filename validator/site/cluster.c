// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/cluster.h"

#include <ctype.h>
#include <string.h>

#include "validator/layouts/facts.h"
#include "validator/site/hardware.h"

static bool ranks_nodes(const struct conf *conf)
{
    const char *plugin = conf_plugin(conf, "TopologyPlugin", "none");
    return !strcmp(plugin, "3d_torus") || !strcmp(plugin, "node_rank") ||
           !strcmp(plugin, "hypercube") ||
           strcasestr(conf_value(conf, "TopologyParam", ""), "AsNodeRank");
}

// In these versions read_slurm_conf() sorts the table after it has loaded node_state.
static bool sorts_dynamic_nodes(const struct target *target)
{
    return target->last >= SORTS_DYNAMIC_NODES_SINCE && target->last < SORTS_DYNAMIC_NODES_BEFORE;
}

static int compare_positions(const void *left, const void *right)
{
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

// Dynamic nodes are restored in node_state's order, until MaxNodeCount is reached.
static size_t find_first_without_room(const struct cluster *cluster)
{
    VECTOR(size_t) positions = {0};
    VECTOR_FOREACH(node, &cluster->saved.nodes)
        if (saved_node_is_dynamic(node) && !conf_node(cluster->conf, node->name))
            VECTOR_PUSH(&positions, node->position);
    VECTOR_SORT(&positions, compare_positions);
    const size_t room = cluster->dynamic_room;
    const size_t first = room < positions.count ? positions.items[room] : SIZE_MAX;
    VECTOR_FREE(&positions);
    return first;
}

bool cluster_has_reconfig_flag(const struct conf *conf, const struct target *target,
                               const char *flag)
{
    return conf && target->first >= RECONFIG_FLAGS_AT_START_SINCE &&
           conf_has_word(conf, "ReconfigFlags", flag);
}

bool cluster_keeps_partitions(const struct conf *conf, const struct target *target,
                              enum startup_recovery recovery)
{
    return recovery == RECOVER_EVERYTHING ||
           cluster_has_reconfig_flag(conf, target, "KeepPartInfo");
}

static bool may_have_down_nodes(const struct cluster *cluster)
{
    VECTOR_FOREACH(node, &cluster->conf->nodes)
        if (node->state == CONF_STATE_DOWN)
            return true;
    VECTOR_FOREACH(node, &cluster->saved.nodes)
        if (saved_node_is_down(node))
            return true;
    return false;
}

static void index_nodes(struct cluster *cluster)
{
    VECTOR_FOREACH(saved, &cluster->saved.nodes) {
        const struct indexed_node node = {saved->name, saved->features, .memory = saved->memory};
        VECTOR_PUSH(&cluster->saved_nodes, node);
        if (conf_node(cluster->conf, saved->name) ? cluster->keeps_all
                                                  : cluster_node(cluster, saved->name, NULL))
            VECTOR_PUSH(&cluster->nodes_after_start, node);
    }
    VECTOR_FOREACH(node, &cluster->conf->nodes) {
        const struct saved_node *saved = cluster->keeps_cores || cluster->keeps_all
                                             ? inventory_node(&cluster->saved, node->name)
                                             : NULL;
        if (!saved || !cluster->keeps_all)
            VECTOR_PUSH(
                &cluster->nodes_after_start,
                (struct indexed_node){node->name, node->hardware->features,
                                      .memory = saved ? saved->memory : node->hardware->memory});
    }
    node_index_finish(&cluster->saved_nodes);
    node_index_finish(&cluster->nodes_after_start);
}

void cluster_open(struct cluster *cluster, const struct conf *conf, int directory,
                  const struct target *target, enum startup_recovery recovery)
{
    const enum release release = target->release;
    const bool keeps_all = recovery == RECOVER_EVERYTHING;
    const bool has_room =
        release >= DYNAMIC_NODES_SINCE && conf->max_node_count > conf->nodes.count;
    *cluster = (struct cluster){
        .conf = conf,
        .release = release,
        .keeps_cores =
            (keeps_all && release >= RESTORES_NODE_CORES_SINCE) ||
            (release <= FAST_SCHEDULE_THROUGH && conf_has_word(conf, "FastSchedule", "0")),
        .keeps_all = keeps_all,
        .keeps_partitions = cluster_keeps_partitions(conf, target, recovery),
        .has_ranked_nodes = ranks_nodes(conf),
        .sorts_dynamic_nodes = sorts_dynamic_nodes(target),
        .dynamic_room = has_room ? conf->max_node_count - conf->nodes.count : 0,
    };
    if (directory >= 0)
        inventory_read(&cluster->saved, directory, release);
    cluster->first_without_room = find_first_without_room(cluster);
    cluster->may_have_down_nodes = may_have_down_nodes(cluster);
    index_nodes(cluster);
}

void cluster_close(struct cluster *cluster)
{
    inventory_free(&cluster->saved);
    VECTOR_FREE(&cluster->saved_nodes);
    VECTOR_FREE(&cluster->nodes_after_start);
}

static bool is_restored(const struct cluster *cluster, const struct saved_node *saved)
{
    return saved && saved_node_is_dynamic(saved) && saved->position < cluster->first_without_room;
}

bool cluster_node(const struct cluster *cluster, const char *name, struct cluster_node *node)
{
    const struct conf_node *configured = conf_node(cluster->conf, name);
    const struct saved_node *saved = inventory_node(&cluster->saved, name);
    if (!configured && !is_restored(cluster, saved))
        return false;
    if (!node)
        return true;

    if (configured) {
        const struct conf_hardware *hardware = configured->hardware;
        *node = (struct cluster_node){.name = configured->name,
                                      .cores = hardware_cores(hardware, cluster->release),
                                      .gres = hardware->gres,
                                      .place = &hardware->place};
    } else {
        *node = (struct cluster_node){.name = saved->name};
    }
    node->saved_position = saved ? saved->position : SIZE_MAX;
    node->is_sorted_by_name = configured || cluster->sorts_dynamic_nodes;
    if (saved && (!configured || cluster->keeps_cores))
        node->cores = (uint32_t)saved->sockets * saved->cores_per_socket;
    if (saved && saved->gres && (!configured || cluster->keeps_all))
        node->gres = saved->gres;
    return true;
}

// Slurm's strnatcmp(): numbers compare by value, unless one has a leading zero, and then as text.
// strverscmp() differs on such numbers: it puts n00 before n0.
static int compare_names(const char *left, const char *right)
{
    static const char digits[] = "0123456789";
    while (*left || *right) {
        size_t length = 1;
        if (isdigit((unsigned char)*left) && isdigit((unsigned char)*right)) {
            const size_t other_length = strspn(right, digits);
            length = strspn(left, digits);
            const bool is_text = *left == '0' || *right == '0';
            const int order = is_text ? strncmp(left, right, MIN(length, other_length)) : 0;
            if (order || length != other_length)
                return order ? order : COMPARE(length, other_length);
        }
        const int order = strncmp(left, right, length);
        if (order)
            return order;
        left += length;
        right += length;
    }
    return 0;
}

int cluster_compare_nodes(const void *left, const void *right)
{
    const struct cluster_node *one = left, *other = right;
    if (one->is_sorted_by_name != other->is_sorted_by_name)
        return one->is_sorted_by_name ? -1 : 1;
    return one->is_sorted_by_name ? compare_names(one->name, other->name)
                                  : COMPARE(one->saved_position, other->saved_position);
}

bool cluster_node_is_down(const struct cluster *cluster, const char *name,
                          const struct conf_place **place)
{
    const struct conf_node *configured = conf_node(cluster->conf, name);
    const struct saved_node *saved = inventory_node(&cluster->saved, name);
    *place = NULL;
    if (!configured || configured->state == CONF_STATE_OPEN || (saved && cluster->keeps_all))
        return saved && saved_node_is_down(saved);
    *place = configured->state_place;
    return configured->state == CONF_STATE_DOWN;
}

bool cluster_has_partition(const struct cluster *cluster, const char *name)
{
    return conf_partition(cluster->conf, name) ||
           (cluster->keeps_partitions && inventory_partition(&cluster->saved, name));
}
