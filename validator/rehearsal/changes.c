// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/changes.h"

#include <string.h>
#include <time.h>

#include "lib/slurm/hostset.h"
#include "lib/text.h"
#include "validator/layouts/fields.h"
#include "validator/state/inventory.h"
#include "validator/state/record_reader.h"

void changes_add(const struct changes *changes, enum rehearsal_item item, uint32_t job_id,
                 const char *name, const char *from, const char *to)
{
    VECTOR_PUSH(&changes->check->rehearsal->changes[item],
                (struct rehearsal_change){job_id, xstrdup(name), xstrdup(from), xstrdup(to)});
}

bool changes_is_own_doing(const struct changes *changes, const char *line)
{
    return line &&
           ((changes->doubts_cache && (strcasestr(line, "assoc") || strcasestr(line, "qos") ||
                                       strcasestr(line, "account"))) ||
            (changes->doubts_users && (strcasestr(line, "user") || strcasestr(line, "group"))));
}

char *changes_quote(const char *line)
{
    return line ? xasprintf(" slurmctld said: \"%s\"", line) : xstrdup("");
}

static const char *error_about(const struct changes *changes, const char *name)
{
    VECTOR_FOREACH(line, &changes->log->lines)
        if (text_starts_with(*line, "error: ") && log_has_word(*line, name))
            return *line;
    return NULL;
}

struct reservation {
    const char *name;
    int64_t end_time;
};

static const struct binding reservation_bindings[] = {
    BIND(struct reservation, name, FIELD(reservation, name)),
    BIND(struct reservation, end_time, FIELD(reservation, end_time)),
    BIND_END,
};
static const struct view reservation_view = {sizeof(struct reservation), reservation_bindings};

typedef VECTOR(char *) names;

static void free_names(names *list)
{
    VECTOR_FOREACH(name, list)
        free(*name);
    VECTOR_FREE(list);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool read_reservations(names *list, int directory, enum release target, int64_t ending_after)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (state_file_open_as_loaded(&file, directory, &kind_resv_state, target, NULL) != OPEN_OK)
        return false;
    AUTO(record_reader_close)
    struct record_reader reader = record_reader_open(&file, &reservation_view);
    for (struct reservation reservation; record_reader_next(&reader, &reservation);)
        if (reservation.name && reservation.end_time >= ending_after)
            VECTOR_PUSH(list, xstrdup(reservation.name));
    VECTOR_SORT(list, compare_names);
    return reader.result == READ_OK;
}

static void compare_reservations(const struct changes *changes)
{
    const enum release target = changes->check->target.release;
    AUTO(free_names) names before = {0};
    AUTO(free_names) names after = {0};
    read_reservations(&before, changes->before, target, time(NULL));
    if (!read_reservations(&after, changes->after, target, INT64_MIN))
        return;
    VECTOR_FOREACH(name, &before) {
        if (VECTOR_SEARCH(&after, name, compare_names))
            continue;
        const char *line = error_about(changes, *name);
        if (changes_is_own_doing(changes, line))
            continue;
        AUTO_FREE char *quote = changes_quote(line);
        changes_add(changes, REHEARSAL_RESERVATION, 0, *name, "present", NULL);
        check_report(changes->check, FINDING_REHEARSAL_RESERVATION_LOST, 0, kind_resv_state.name,
                     NO_OFFSET, "The start deleted the reservation %s.%s", *name, quote);
    }
}

// The nodes that `before` has and `after` lacks, as a host list.
static void append_missing(struct strbuf *out, const char *before, const char *after)
{
    AUTO(hostset_free) struct hostset old = {0};
    AUTO(hostset_free) struct hostset new = {0};
    if (hostset_parse(&old, before, NULL) < 0 || hostset_parse(&new, after, NULL) < 0)
        return;
    VECTOR(const char *) missing = {0};
    for (size_t i = 0; i < old.count; i++)
        if (!hostset_has(&new, old.hosts[i]))
            VECTOR_PUSH(&missing, old.hosts[i]);
    if (missing.count)
        hostlist_compress(out, missing.items, missing.count);
    VECTOR_FREE(&missing);
}

static void compare_partition(const struct changes *changes, const struct saved_partition *before,
                              const struct saved_partition *after)
{
    struct check *check = changes->check;
    const char *file = kind_part_state.name;
    const char *from = saved_partition_state_name(before);
    const char *to = after ? saved_partition_state_name(after) : NULL;
    if (!to || strcmp(from, to) != 0) {
        changes_add(changes, REHEARSAL_PARTITION, 0, before->name, from, to);
        check_report(check, FINDING_REHEARSAL_CLUSTER_CHANGED, 0, file, NO_OFFSET,
                     "The partition %s was %s, and is %s after the start.", before->name, from,
                     to ? to : "gone");
    }
    AUTO_STRBUF struct strbuf missing = {0};
    if (after)
        append_missing(&missing, before->nodes, after->nodes);
    if (missing.length) {
        changes_add(changes, REHEARSAL_PARTITION, 0, before->name, before->nodes,
                    after->nodes ? after->nodes : "");
        check_report(check, FINDING_REHEARSAL_CLUSTER_CHANGED, 0, file, NO_OFFSET,
                     "The partition %s no longer has %s.", before->name, missing.data);
    }
}

// Nodes with one fate share a finding.
struct node_group {
    const char *from;
    const char *to;
    const char *reason; // that slurmctld gave, or null where the change is what slurm.conf asks for
    VECTOR(const char *) names;
};

typedef VECTOR(struct node_group) node_groups;

static void add_node(node_groups *groups, const struct node_group *fate, const char *name)
{
    VECTOR_FOREACH(group, groups) {
        if (!strcmp(group->from, fate->from) && !strcmp(group->to, fate->to) &&
            !group->reason == !fate->reason) {
            VECTOR_PUSH(&group->names, name);
            return;
        }
    }
    struct node_group group = *fate;
    VECTOR_PUSH(&group.names, name);
    VECTOR_PUSH(groups, group);
}

static void report_nodes(const struct changes *changes, const struct node_group *group)
{
    AUTO_STRBUF struct strbuf list = {0};
    hostlist_compress(&list, group->names.items, group->names.count);
    AUTO_FREE char *quote = changes_quote(group->reason);
    const bool is_one = group->names.count == 1;
    check_report(
        changes->check,
        group->reason ? FINDING_REHEARSAL_NODE_UNUSABLE : FINDING_REHEARSAL_CLUSTER_CHANGED, 0,
        kind_node_state.name, NO_OFFSET, "The %s %s %s %s, and %s %s after the start.%s",
        is_one ? "node" : "nodes", list.data, is_one ? "was" : "were", group->from,
        is_one ? "is" : "are", group->to, quote);
}

static void compare_nodes(const struct changes *changes, const struct inventory *before,
                          const struct inventory *after)
{
    node_groups groups = {0};
    VECTOR_FOREACH(node, &before->nodes) {
        const struct saved_node *later = inventory_node(after, node->name);
        const struct node_group fate = {
            .from = saved_node_use_name(node),
            .to = later ? saved_node_use_name(later) : "gone",
            .reason = later && saved_node_lacks_address(later) ? later->reason : NULL,
        };
        if (strcmp(fate.from, fate.to) == 0)
            continue;
        changes_add(changes, REHEARSAL_NODE, 0, node->name, fate.from, later ? fate.to : NULL);
        add_node(&groups, &fate, node->name);
    }
    VECTOR_FOREACH(group, &groups) {
        report_nodes(changes, group);
        VECTOR_FREE(&group->names);
    }
    VECTOR_FREE(&groups);
}

void changes_compare_cluster(const struct changes *changes)
{
    const enum release target = changes->check->target.release;
    AUTO(inventory_free) struct inventory before;
    AUTO(inventory_free) struct inventory after;
    inventory_read(&before, changes->before, target);
    inventory_read(&after, changes->after, target);
    compare_reservations(changes);
    if (after.has_all_partitions)
        VECTOR_FOREACH(partition, &before.partitions)
            compare_partition(changes, partition, inventory_partition(&after, partition->name));
    if (after.has_all_nodes)
        compare_nodes(changes, &before, &after);
}
