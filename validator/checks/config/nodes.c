// SPDX-License-Identifier: GPL-2.0-or-later
// A job's nodes against slurm.conf: whether they exist, and still have the cores and the GRES that
// the job's bitmaps were laid out for.
#include <inttypes.h>
#include <string.h>

#include "lib/slurm/hostlist.h"
#include "lib/timestamp.h"
#include "validator/checks/config/config.h"
#include "validator/layouts/facts.h"
#include "validator/site/hardware.h"

enum {
    LAG_MS = 1000
};

struct list_search {
    const struct cluster *cluster;
    bool misses_any;
    bool misses_last;
};

static bool look_up(const char *name, void *context)
{
    struct list_search *search = context;
    // A name with a brace is a function, such as switch{s1}.
    search->misses_last = !cluster_node(search->cluster, name, NULL) && !strchr(name, '{');
    search->misses_any |= search->misses_last;
    return true;
}

static struct list_search search_list(struct config_pass *pass, const char *list)
{
    const struct subject *subject = pass->check->subject;
    struct list_search search = {.cluster = &pass->cluster};
    if (!list || (subject->lone_kind && pass->cluster.dynamic_room))
        return search;
    hostlist_each(list, look_up, &search, NULL);
    if (!search.misses_any || !TAKE(pass->may_lag, false))
        return search;

    // A running controller saves job_state first, so a new dynamic node may be about to follow.
    timestamp_sleep_ms(LAG_MS);
    pending_pass_free(&pass->pending);
    pending_pass_begin(&pass->pending, subject->conf);
    cluster_close(&pass->cluster);
    cluster_open(&pass->cluster, subject->conf, subject->directory, &pass->check->target,
                 subject->options.recovery);
    search.misses_any = false;
    hostlist_each(list, look_up, &search, NULL);
    return search;
}

bool config_misses_node(struct config_pass *pass, const char *list)
{
    const struct target *target = &pass->check->target;
    const struct list_search search = search_list(pass, list);
    // These versions overlook a missing node unless it is the last of its list.
    if (target->release >= SEES_ONLY_LAST_MISSING_NODE_SINCE &&
        target->last <= SEES_ONLY_LAST_MISSING_NODE_THROUGH)
        return search.misses_last;
    return search.misses_any;
}

static enum circumstances step_circumstances(struct config_pass *pass, const struct job *job)
{
    for (size_t i = 0; i < job->steps.count; i++)
        if (config_misses_node(pass, job->steps.items[i].layout.node_list))
            return WITH_STEP_ON_LOST_NODE;
    return 0;
}

static void report_missing(struct config_pass *pass, const struct job *job,
                           enum circumstances circumstances, const char *relation, const char *list)
{
    circumstances |= step_circumstances(pass, job);
    AUTO_STRBUF struct strbuf missing = {0};
    config_missing_nodes(&pass->cluster, list, &missing);
    check_report_job(pass->check, FINDING_JOB_NODE_UNKNOWN, circumstances, job,
                     "The job %s %s, which %s does not define%s.", relation, strbuf_text(&missing),
                     pass->cluster.conf->path,
                     pass->cluster.dynamic_room ? " and node_state does not restore" : "");
}

// Reports the first list that has a missing node, and returns whether there is one.
static bool check_lists(struct config_pass *pass, const struct job *job,
                        enum circumstances circumstances)
{
    const char *holds = job_is_active(job) ? "holds" : "still has a record of running on";
    const struct {
        const char *relation;
        const char *list;
    } lists[] = {
        {holds, job->nodes},
        {"is completing on", job->nodes_completing},
        {"is running its prolog on", job->nodes_in_prolog},
        {"is giving up", job->nodes_resizing},
        {"requires", job->details.req_nodes},
    };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        if (config_misses_node(pass, lists[i].list)) {
            report_missing(pass, job, circumstances, lists[i].relation, lists[i].list);
            return true;
        }
    }
    // Here every version notices, since the count of nodes comes out wrong.
    if (!search_list(pass, job->resources.nodes).misses_any)
        return false;
    report_missing(pass, job, circumstances, holds, job->resources.nodes);
    return true;
}

// The nodes of a job's resources, in the order of its arrays.
struct allocation {
    const struct cluster *cluster;
    VECTOR(struct cluster_node) nodes;
};

static void allocation_free(struct allocation *allocation)
{
    VECTOR_FREE(&allocation->nodes);
}

static bool add_node(const char *name, void *context)
{
    struct allocation *allocation = context;
    struct cluster_node node;
    if (cluster_node(allocation->cluster, name, &node))
        VECTOR_PUSH(&allocation->nodes, node);
    return true;
}

// A sentence for a job whose arrays the target will read against other nodes than they were
// written for, or "".
static const char *reordering(const struct allocation *allocation)
{
    const struct cluster_node *nodes = allocation->nodes.items;
    for (size_t i = 1; !allocation->cluster->has_ranked_nodes && i < allocation->nodes.count; i++)
        if (nodes[i - 1].saved_position != SIZE_MAX &&
            nodes[i - 1].saved_position > nodes[i].saved_position)
            return " This start puts the job's nodes in a new order, so it mixes up their shares.";
    return "";
}

// What a job's record says of one of its nodes.
struct expectation {
    uint64_t count;
    const char *gres; // null if `count` is of cores
    const char *type; // or null
};

static uint64_t count_on(const struct cluster_node *node, const struct expectation *expected)
{
    return expected->gres ? hardware_gres_count(node->gres, expected->gres) : node->cores;
}

// Where a topology orders the nodes, the place in the arrays may be that of any of them.
static bool is_met(const struct allocation *allocation, size_t index,
                   const struct expectation *expected)
{
    const size_t count = allocation->nodes.count;
    const size_t end = index + (allocation->cluster->has_ranked_nodes ? count : 1);
    for (size_t i = index; i < end; i++) {
        const struct cluster_node *node = &allocation->nodes.items[i < count ? i : i - count];
        if (count_on(node, expected) == expected->count &&
            (!expected->type || hardware_gres_has_type(node->gres, expected->gres, expected->type)))
            return true;
    }
    return false;
}

static char *source_of(const struct cluster_node *node)
{
    return node->place ? xasprintf("%s:%u", node->place->file, node->place->line)
                       : xstrdup("node_state");
}

// Arrays that are too short for the job are another check's finding.
static bool check_cores(struct config_pass *pass, const struct job *job,
                        enum circumstances circumstances, const struct allocation *allocation)
{
    const struct job_resources *resources = &job->resources;
    const size_t runs =
        MIN(resources->sock_core_rep_count.count,
            MIN(resources->sockets_per_node.count, resources->cores_per_socket.count));
    size_t index = 0;
    for (size_t run = 0; run < runs; run++) {
        const struct expectation expected = {.count =
                                                 wire_array_at(&resources->sockets_per_node, run) *
                                                 wire_array_at(&resources->cores_per_socket, run)};
        const uint64_t end = index + wire_array_at(&resources->sock_core_rep_count, run);
        for (; index < MIN(end, allocation->nodes.count); index++) {
            if (is_met(allocation, index, &expected))
                continue;
            const struct cluster_node *node = &allocation->nodes.items[index];
            AUTO_FREE char *source = source_of(node);
            check_report_job(
                pass->check, FINDING_JOB_CORES_CHANGED, circumstances, job,
                "The job's record gives %s %" PRIu64 " cores, but %s gives it %" PRIu32 ".%s",
                node->name, expected.count, source, node->cores, reordering(allocation));
            return true;
        }
    }
    return false;
}

static bool check_devices(struct config_pass *pass, const struct job *job,
                          enum circumstances circumstances, const struct allocation *allocation,
                          const struct gres *gres)
{
    AUTO_FREE char *name =
        hardware_gres_name(conf_value(pass->cluster.conf, "GresTypes", ""), gres->plugin_id);
    if (!name)
        return false;
    // The bitmaps of these have a bit for each GPU that they share.
    const bool is_shared = !strcmp(name, "mps") || !strcmp(name, "shard");
    struct expectation expected = {
        .gres = is_shared ? "gpu" : name,
        .type = pass->cluster.release >= COMPARES_GRES_TYPE_SINCE ? gres->type_name : NULL};
    for (size_t i = 0; i < MIN(gres->devices.count, allocation->nodes.count); i++) {
        expected.count = gres->devices.items[i].size;
        if (!gres->devices.items[i].hex || is_met(allocation, i, &expected))
            continue;
        const struct cluster_node *node = &allocation->nodes.items[i];
        AUTO_FREE char *source = source_of(node);
        check_report_job(pass->check, FINDING_JOB_GRES_CHANGED, circumstances, job,
                         "The job holds %s%s%s on %s. Its record gives that node %" PRIu64
                         " %s, but %s gives it %s%s.%s",
                         name, gres->type_name ? ":" : "", gres->type_name ? gres->type_name : "",
                         node->name, expected.count, expected.gres, source,
                         node->gres ? "Gres=" : "no Gres", node->gres ? node->gres : "",
                         reordering(allocation));
        return true;
    }
    return false;
}

bool check_job_nodes(struct config_pass *pass, const struct job *job,
                     enum circumstances circumstances)
{
    if (check_lists(pass, job, circumstances))
        return true;
    AUTO(allocation_free) struct allocation allocation = {.cluster = &pass->cluster};
    hostlist_each(job->resources.nodes, add_node, &allocation, NULL);
    if (!job->resources.present || allocation.nodes.count != job->resources.nhosts)
        return false;
    VECTOR_SORT(&allocation.nodes, cluster_compare_nodes);

    if (pass->compares_cores && check_cores(pass, job, circumstances, &allocation))
        return true;
    if (!job_is_active(job) || pass->cluster.release < COMPARES_JOB_GRES_SINCE)
        return false;
    for (size_t i = 0; i < job->gres_allocated.count; i++)
        if (check_devices(pass, job, circumstances, &allocation, &job->gres_allocated.items[i]))
            return true;
    return false;
}
