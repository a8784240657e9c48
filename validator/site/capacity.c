// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/capacity.h"

#include <string.h>

#include "lib/slurm/hostlist.h"
#include "validator/site/constraint.h"

// Places in the index.
struct stretch {
    size_t first;
    size_t end;
};

struct member_walk {
    const struct cluster *cluster;
    const node_index *index;
    bool is_in_node_set;
    bool is_unreadable;
    VECTOR(struct stretch) members;
};

static bool add_span(const char *first, const char *last, size_t count, void *context)
{
    struct member_walk *walk = context;
    const size_t place = node_index_find(walk->index, first, last, count);
    if (place != SIZE_MAX)
        VECTOR_PUSH(&walk->members, (struct stretch){place, place + count});
    return place != SIZE_MAX;
}

// `feature` is one that the nodes must have, or null.
static void add_all(struct member_walk *walk, const char *feature)
{
    for (size_t i = 0; i < walk->index->count; i = walk->index->items[i].run_end) {
        const struct indexed_node *node = &walk->index->items[i];
        if (!feature || constraint_has_feature(node->features, feature, strlen(feature)))
            VECTOR_PUSH(&walk->members, (struct stretch){i, node->run_end});
    }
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
        add_span(name, name, 1, walk);
    } else if (!walk->is_in_node_set) {
        if (set->feature)
            add_all(walk, set->feature);
        walk->is_in_node_set = true;
        hostlist_each_span(set->nodes, add_span, add_named, walk, NULL);
        walk->is_in_node_set = false;
    }
    return true;
}

static int compare_classes(const void *left, const void *right)
{
    const struct node_class *one = left, *other = right;
    const int order =
        strcmp(one->features ? one->features : "", other->features ? other->features : "");
    return order ? order : COMPARE(other->memory, one->memory);
}

static int compare_stretches(const void *left, const void *right)
{
    return COMPARE(((const struct stretch *)left)->first, ((const struct stretch *)right)->first);
}

// A list may name a node twice.
static void add_runs(struct capacity *capacity, struct member_walk *walk)
{
    VECTOR_SORT(&walk->members, compare_stretches);
    size_t place = 0;
    VECTOR_FOREACH(stretch, &walk->members) {
        for (place = MAX(place, stretch->first); place < stretch->end;) {
            const struct indexed_node *node = &walk->index->items[place];
            const size_t end = MIN(node->run_end, stretch->end);
            VECTOR_PUSH(&capacity->classes,
                        (struct node_class){node->features, node->memory, end - place});
            place = end;
        }
    }
}

static void gather(struct capacity *capacity, const struct cluster *cluster,
                   const node_index *index, const char *nodes)
{
    struct member_walk walk = {cluster, .index = index};
    capacity->is_known =
        hostlist_each_span(nodes, add_span, add_named, &walk, NULL) == 0 && !walk.is_unreadable;
    add_runs(capacity, &walk);
    VECTOR_FREE(&walk.members);

    VECTOR_SORT(&capacity->classes, compare_classes);
    struct strbuf features = {0};
    size_t kept = 0;
    VECTOR_FOREACH(class, &capacity->classes) {
        if (kept && !compare_classes(&capacity->classes.items[kept - 1], class)) {
            capacity->classes.items[kept - 1].count += class->count;
            continue;
        }
        strbuf_printf(&features, "%s,", class->features ? class->features : "");
        capacity->classes.items[kept++] = *class;
    }
    capacity->classes.count = kept;
    capacity->all_features = strbuf_take(&features);
}

void capacity_as_saved(struct capacity *capacity, const struct cluster *cluster,
                       const char *partition)
{
    const struct saved_partition *saved = inventory_partition(&cluster->saved, partition);
    *capacity = (struct capacity){0};
    if (!saved)
        return;
    capacity->max_minutes = saved->max_minutes;
    gather(capacity, cluster, &cluster->saved_nodes, saved->nodes);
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
    gather(capacity, cluster, &cluster->nodes_after_start, kept ? kept->nodes : configured->nodes);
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
