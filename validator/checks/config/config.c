// SPDX-License-Identifier: GPL-2.0-or-later
// What stops slurmctld before it reads a job.
#include "validator/checks/config/config.h"

#include <string.h>
#include <strings.h>

#include "lib/file.h"
#include "lib/slurm/hostlist.h"
#include "validator/checks/config/lines.h"
#include "validator/layouts/facts.h"

static const char cluster_name_file[] = "clustername";

// Reads the name as the target does: one line with its newline, and from 24.11 up to the '|'.
static bool read_saved_name(struct check *check, char *name, size_t size)
{
    struct error error;
    struct stat status = {0};
    AUTO_CLOSE int fd =
        file_open_regular(check->subject->directory, cluster_name_file, 0, &status, &error);
    const ssize_t length = fd < 0 ? -1 : file_pread_all(fd, name, size - 1, 0);
    if (length < 0) {
        if (fd >= 0)
            error_sys(&error, "cannot read %s", cluster_name_file);
        if (S_ISFIFO(status.st_mode))
            check_report(check, FINDING_STATE_FILE_BLOCKS, 0, cluster_name_file, NO_OFFSET, "%s.",
                         error.text);
        else if (error.errnum != ENOENT)
            check_report_failure(check, cluster_name_file, &error);
        return false;
    }
    name[length] = '\0';
    char *newline = strchr(name, '\n');
    if (newline)
        newline[1] = '\0';
    if (check->target.release >= CLUSTER_ID_SINCE)
        name[strcspn(name, "|")] = '\0';
    return true;
}

static void check_cluster_name(struct check *check)
{
    const struct conf *conf = check->subject->conf;
    char name[512];
    if (check->subject->directory < 0 || !read_saved_name(check, name, sizeof(name)))
        return;
    if (strchr(name, '|'))
        check_report(check, FINDING_CLUSTERNAME_MISMATCH, 0, cluster_name_file, 0,
                     "The file clustername has a cluster id after the name, which releases before "
                     "24.11 take for part of it.");
    else if (!*name || strchr(name, '\n'))
        check_report(check, FINDING_CLUSTERNAME_MALFORMED, 0, cluster_name_file, 0,
                     "The file clustername %s.", *name ? "ends with a newline" : "is empty");
    else if (conf && conf->cluster_name && strcmp(name, conf->cluster_name) != 0)
        check_report(check, FINDING_CLUSTERNAME_MISMATCH, 0, cluster_name_file, 0,
                     "The state is of cluster \"%s\", but %s names \"%s\".", name, conf->path,
                     conf->cluster_name);
}

static void check_required_keys(struct check *check, const struct conf *conf)
{
    if (!conf->cluster_name || !*conf->cluster_name)
        check_report(check, FINDING_CONF_REFUSED, 0, conf->path, NO_OFFSET,
                     "%s has no ClusterName.", conf->path);
    if (!conf->controllers.count)
        check_report(check, FINDING_CONF_REFUSED, 0, conf->path, NO_OFFSET,
                     "%s has no SlurmctldHost.", conf->path);
    if (check->target.last > NODE_AND_PARTITION_REQUIRED_THROUGH)
        return;
    if (!conf->nodes.count && !conf->max_node_count)
        check_report(check, FINDING_CONF_REFUSED, 0, conf->path, NO_OFFSET,
                     "%s defines no node. NodeName=DEFAULT does not count.", conf->path);
    if (!conf->partitions.count)
        check_report(check, FINDING_CONF_REFUSED, 0, conf->path, NO_OFFSET,
                     "%s defines no partition. PartitionName=DEFAULT, in any letter case, does not "
                     "count.",
                     conf->path);
}

static void report_repeat(struct check *check, const char *kind, const char *name,
                          const struct conf_place *one, const struct conf_place *other)
{
    check_report(check, FINDING_CONF_REFUSED, 0, other->file, NO_OFFSET,
                 "%s %s is defined twice, at %s:%u and %s:%u.", kind, name, one->file, one->line,
                 other->file, other->line);
}

// A repeated line repeats many nodes, so the first of each kind is enough.
static void check_repeats(struct check *check, const struct conf *conf)
{
    for (size_t i = 1; i < conf->nodes.count; i++) {
        const struct conf_node *node = &conf->nodes.items[i];
        if (strcmp(node[-1].name, node->name) != 0)
            continue;
        report_repeat(check, "Node", node->name, &node[-1].hardware->place, &node->hardware->place);
        break;
    }
    for (size_t i = 1;
         check->target.release >= REFUSES_REPEATED_PARTITION_SINCE && i < conf->partitions.count;
         i++) {
        const struct conf_group *group = &conf->partitions.items[i];
        if (strcmp(group[-1].name, group->name) != 0)
            continue;
        report_repeat(check, "Partition", group->name, &group[-1].place, &group->place);
        break;
    }
}

struct member_search {
    const struct cluster *cluster;
    bool is_in_node_set;
    VECTOR(char *) missing;
};

static bool are_known(const char *first, const char *last, size_t count, void *context)
{
    const struct member_search *search = context;
    return node_index_find(&search->cluster->nodes_after_start, first, last, count) != SIZE_MAX;
}

static bool note_missing(const char *name, void *context)
{
    struct member_search *search = context;
    // A name with a brace is a function, such as feature{gpu}.
    if (cluster_node(search->cluster, name, NULL) || strchr(name, '{') || !strcasecmp(name, "ALL"))
        return true;
    const struct conf_group *set = conf_node_set(search->cluster->conf, name);
    if (!set) {
        VECTOR_PUSH(&search->missing, xstrdup(name));
    } else if (!search->is_in_node_set) {
        search->is_in_node_set = true;
        if (hostlist_each_span(set->nodes, are_known, note_missing, search, NULL) < 0)
            VECTOR_PUSH(&search->missing, xstrdup(set->nodes));
        search->is_in_node_set = false;
    }
    return true;
}

void config_missing_nodes(const struct cluster *cluster, const char *list, struct strbuf *missing)
{
    struct member_search search = {.cluster = cluster};
    hostlist_each_span(list, are_known, note_missing, &search, NULL);
    if (search.missing.count)
        hostlist_compress(missing, (const char *const *)search.missing.items, search.missing.count);
    VECTOR_FOREACH(name, &search.missing)
        free(*name);
    VECTOR_FREE(&search.missing);
}

static void check_partition_nodes(struct check *check, const struct cluster *cluster)
{
    AUTO_STRBUF struct strbuf missing = {0};
    VECTOR_FOREACH(partition, &cluster->conf->partitions) {
        if (cluster->keeps_partitions && inventory_partition(&cluster->saved, partition->name))
            continue;
        strbuf_truncate(&missing, 0);
        config_missing_nodes(cluster, partition->nodes, &missing);
        if (missing.length)
            check_report(check, FINDING_PARTITION_NODE_UNKNOWN, 0, partition->place.file, NO_OFFSET,
                         "%s:%u: partition %s has %s, which no NodeName line defines.",
                         partition->place.file, partition->place.line, partition->name,
                         missing.data);
    }
    if (!cluster->keeps_partitions)
        return;
    VECTOR_FOREACH(partition, &cluster->saved.partitions) {
        strbuf_truncate(&missing, 0);
        config_missing_nodes(cluster, partition->nodes, &missing);
        if (missing.length)
            check_report(check, FINDING_PARTITION_NODE_UNKNOWN, 0, "part_state", NO_OFFSET,
                         "This start takes partition %s from part_state, where it has %s, which no "
                         "NodeName line defines.",
                         partition->name, missing.data);
    }
}

static void check_files_by_themselves(struct check *check)
{
    const struct subject *subject = check->subject;
    const enum release release = subject->target.release
                                     ? check->target.release
                                     : MAX(check->release, check->target.release);
    if (!release_has_layouts(release) || release_is_provisional(release)) {
        check_skip(check, "the keys and plugins of the configuration, for Slurm %s",
                   release_name(release));
        return;
    }
    check_conf_lines(check, &subject->conf->file, 0);
    check_conf_plugins(check);
    AUTO_CONF_FILE struct conf_file cgroup;
    check_conf_beside(check, "cgroup.conf", NAMES_CGROUP_CONF, 0, &cgroup);
    check_conf_gres(check);
    check_conf_topology(check);
}

void check_config(struct check *check)
{
    const struct subject *subject = check->subject;
    check_cluster_name(check);
    if (!subject->conf)
        return;
    check_files_by_themselves(check);
    if (subject->conf->faulty_line) {
        check_skip(check, "the state against slurm.conf, because a line of it could not be read");
        return;
    }
    check_required_keys(check, subject->conf);
    check_repeats(check, subject->conf);

    AUTO(cluster_close) struct cluster cluster;
    cluster_open(&cluster, subject->conf, subject->directory, &check->target,
                 subject->options.recovery);
    if (subject->lone_kind && cluster.dynamic_room)
        check_skip(check, "nodes, since dynamic ones are known only from the whole directory");
    else
        check_partition_nodes(check, &cluster);
}
