// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/capacity.h"

#include <string.h>

#include "lib/slurm/hostlist.h"
#include "validator/site/constraint.h"

struct member {
    const char *name; // always the same pointer for one node
    struct node_class class;
};

struct member_walk {
    const struct cluster *cluster;
    bool is_saved;
    bool is_in_node_set;
    bool is_unreadable;
    VECTOR(struct member) members;
};

// `feature` is one that the node must have, or null.
static void add_node(struct member_walk *walk, const char *name, const char *feature)
{
    const struct cluster *cluster = walk->cluster;
    const struct conf_node *configured = walk->is_saved ? NULL : conf_node(cluster->conf, name);
    const struct saved_node *saved = inventory_node(&cluster->saved, name);
    struct member member;
    if (configured && !(saved && cluster->keeps_all))
        member = (struct member){configured->name,
                                 {configured->hardware->features, configured->hardware->memory, 1}};
    else if (saved && (walk->is_saved || cluster_node(cluster, name, NULL)))
        member = (struct member){saved->name, {saved->features, saved->memory, 1}};
    else
        return;
    if (saved && cluster->keeps_cores)
        member.class.memory = saved->memory;
    if (!feature || constraint_has_feature(member.class.features, feature, strlen(feature)))
        VECTOR_PUSH(&walk->members, member);
}

static void add_all(struct member_walk *walk, const char *feature)
{
    VECTOR_FOREACH(node, &walk->cluster->saved.nodes)
        add_node(walk, node->name, feature);
    VECTOR_FOREACH(node, &walk->cluster->conf->nodes)
        if (!inventory_node(&walk->cluster->saved, node->name))
            add_node(walk, node->name, feature);
}

static bool add_named(const char *name, void *context)
{
    struct member_walk *walk = context;
    const struct conf_group *set = conf_node_set(walk->cluster->conf, name);
    if (strchr(name, '{') || (set && set->feature && strpbrk(set->feature, ",&|"))) {
        walk->is_unreadable = true; // a function, such as switch{s1}
    } else if (!strcasecmp(name, "ALL")) {
        add_all(walk, NULL);
    } else if (!set) {
        add_node(walk, name, NULL);
    } else if (!walk->is_in_node_set) {
        if (set->feature)
            add_all(walk, set->feature);
        walk->is_in_node_set = true;
        hostlist_each(set->nodes, add_named, walk, NULL);
        walk->is_in_node_set = false;
    }
    return true;
}

static int compare_classes(const struct node_class *one, const struct node_class *other)
{
    const int order =
        strcmp(one->features ? one->features : "", other->features ? other->features : "");
    return order ? order : COMPARE(other->memory, one->memory);
}

static int compare_members(const void *left, const void *right)
{
    const struct member *one = left, *other = right;
    const int order = compare_classes(&one->class, &other->class);
    return order ? order : COMPARE(one->name, other->name);
}

static void gather(struct capacity *capacity, struct member_walk *walk, const char *nodes)
{
    capacity->is_known = hostlist_each(nodes, add_named, walk, NULL) == 0 && !walk->is_unreadable;
    VECTOR_SORT(&walk->members, compare_members);
    struct strbuf features = {0};
    VECTOR_FOREACH(member, &walk->members) {
        if (member == walk->members.items || compare_classes(&member[-1].class, &member->class)) {
            VECTOR_PUSH(&capacity->classes, member->class);
            strbuf_printf(&features, "%s,", member->class.features ? member->class.features : "");
        } else if (member[-1].name != member->name) {
            capacity->classes.items[capacity->classes.count - 1].count++;
        }
    }
    capacity->all_features = strbuf_take(&features);
    VECTOR_FREE(&walk->members);
}

void capacity_as_saved(struct capacity *capacity, const struct cluster *cluster,
                       const char *partition)
{
    const struct saved_partition *saved = inventory_partition(&cluster->saved, partition);
    *capacity = (struct capacity){0};
    if (!saved)
        return;
    capacity->max_minutes = saved->max_minutes;
    gather(capacity, &(struct member_walk){.cluster = cluster, .is_saved = true}, saved->nodes);
}

void capacity_after_start(struct capacity *capacity, const struct cluster *cluster,
                          const char *partition)
{
    const struct conf_group *configured = conf_partition(cluster->conf, partition);
    const struct saved_partition *kept =
        cluster->keeps_partitions ? inventory_partition(&cluster->saved, partition) : NULL;
    *capacity = (struct capacity){0};
    if (!kept && !configured)
        return;
    capacity->max_minutes = kept ? kept->max_minutes : configured->max_minutes;
    gather(capacity, &(struct member_walk){.cluster = cluster},
           kept ? kept->nodes : configured->nodes);
}

void capacity_free(struct capacity *capacity)
{
    VECTOR_FREE(&capacity->classes);
    free(capacity->all_features);
}

bool capacity_has_same_nodes(const struct capacity *one, const struct capacity *other)
{
    if (one->classes.count != other->classes.count)
        return false;
    for (size_t i = 0; i < one->classes.count; i++)
        if (compare_classes(&one->classes.items[i], &other->classes.items[i]) ||
            one->classes.items[i].count != other->classes.items[i].count)
            return false;
    return true;
}

bool capacity_meets(const struct capacity *capacity, const struct demand *demand)
{
    const bool spans_nodes = constraint_spans_nodes(demand->constraint);
    if (spans_nodes && !constraint_is_met(demand->constraint, capacity->all_features))
        return false;
    size_t nodes = 0;
    VECTOR_FOREACH(class, &capacity->classes) {
        if (class->memory >= demand->memory &&
            (spans_nodes || constraint_is_met(demand->constraint, class->features)))
            nodes += class->count;
        if (nodes >= demand->nodes)
            return true;
    }
    return false;
}
