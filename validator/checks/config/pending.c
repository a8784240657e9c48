// SPDX-License-Identifier: GPL-2.0-or-later
// It mirrors job_limits_check(), _build_node_list() and license_job_test(), as far as the answer is
// the same for every release.
#include "validator/checks/config/pending.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

#include "lib/text.h"
#include "validator/site/licenses.h"

struct partition_change {
    const char *name; // null until a job asks for the partition
    struct capacity before, after;
    bool has_same_nodes;
    uint64_t max_memory; // MaxMemPerNode, or 0
};

// What keeps a job out of a partition that it could use before.
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_OLD, // it could not use the partition before either
    OBSTACLE_TIME,
    OBSTACLE_MEMORY_LIMIT,
    OBSTACLE_FEATURES,
    OBSTACLE_MEMORY,
    OBSTACLE_NODE_COUNT,
};

// Null for a partition that was not saved.
static const struct partition_change *change_of(struct pending_pass *pass,
                                                const struct cluster *cluster, const char *name)
{
    const struct saved_partition *saved = inventory_partition(&cluster->saved, name);
    if (!saved)
        return NULL;
    while (pass->partitions.count < cluster->saved.partitions.count)
        VECTOR_PUSH(&pass->partitions, (struct partition_change){0});
    struct partition_change *change =
        &pass->partitions.items[saved - cluster->saved.partitions.items];
    if (!change->name) {
        change->name = saved->name;
        capacity_as_saved(&change->before, cluster, name);
        capacity_after_start(&change->after, cluster, name);
        change->has_same_nodes = capacity_has_same_nodes(&change->before, &change->after);
        change->max_memory = conf_max_node_memory(cluster->conf, name);
    }
    return change;
}

static bool sets_memory(const struct job *job)
{
    return job->bit_flags & JOB_SETS_MEMORY;
}

// The least that the job needs. A default amount of memory is worked out anew, so it is left out.
static struct demand demand_of(const struct pending_pass *pass, const struct job *job)
{
    const struct job_details *details = &job->details;
    uint64_t memory = sets_memory(job) ? details->memory & ~MEMORY_IS_PER_CPU : 0;
    if (details->memory & MEMORY_IS_PER_CPU && details->orig_cpus_per_task != NO_VAL16)
        memory *= MAX(details->orig_cpus_per_task, 1U);
    return (struct demand){pass->knows_features ? details->constraint : NULL, memory,
                           MAX(details->min_nodes, 1U)};
}

static enum obstacle obstacle_in_nodes(const struct partition_change *change,
                                       const struct demand *demand)
{
    if (capacity_meets(&change->after, demand))
        return OBSTACLE_NONE;
    if (!capacity_meets(&change->before, demand))
        return OBSTACLE_OLD;
    if (!capacity_meets(&change->after, &(struct demand){NULL, 0, demand->nodes}))
        return OBSTACLE_NODE_COUNT;
    return capacity_meets(&change->after, &(struct demand){demand->constraint, 0, demand->nodes})
               ? OBSTACLE_MEMORY
               : OBSTACLE_FEATURES;
}

struct judged_demand {
    const struct partition_change *change;
    uint64_t memory;
    size_t nodes;
    char *constraint;
    enum obstacle obstacle;
};

static int compare_entries(const void *left, const void *right)
{
    const struct judged_demand *one = left, *other = right;
    if (one->change != other->change)
        return COMPARE(one->change, other->change);
    if (one->memory != other->memory)
        return COMPARE(one->memory, other->memory);
    return one->nodes != other->nodes ? COMPARE(one->nodes, other->nodes)
                                      : strcmp(one->constraint, other->constraint);
}

static void free_entry(void *entry)
{
    free(((struct judged_demand *)entry)->constraint);
    free(entry);
}

// Many jobs ask for the same, so the cost does not grow as jobs times nodes.
static enum obstacle known_obstacle_in_nodes(struct pending_pass *pass,
                                             const struct partition_change *change,
                                             const struct demand *demand)
{
    struct judged_demand *entry = xcalloc(1, sizeof *entry);
    *entry = (struct judged_demand){change, demand->memory, demand->nodes,
                                    xstrdup(demand->constraint ? demand->constraint : ""),
                                    OBSTACLE_NONE};
    struct judged_demand *const *found = tsearch(entry, &pass->judged_demands, compare_entries);
    if (found && *found == entry)
        return entry->obstacle = obstacle_in_nodes(change, demand);
    free_entry(entry);
    return found ? (*found)->obstacle : obstacle_in_nodes(change, demand);
}

static uint32_t least_minutes(const struct job *job)
{
    const uint32_t minutes =
        job->time_min && job->time_min != NO_VAL ? job->time_min : job->time_limit;
    return minutes == NO_VAL || job->time_set_by == LIMIT_SET_BY_ADMIN ? 0 : minutes;
}

static bool overrides_max_time(struct pending_pass *pass, const struct check *check,
                               const struct job *job)
{
    if (!pass->has_read_qos && check->subject->directory >= 0)
        qos_overriding_max_time(check->subject->directory, &pass->qos_above_max_time);
    pass->has_read_qos = true;
    VECTOR_FOREACH(id, &pass->qos_above_max_time)
        if (*id == job->qos_id)
            return true;
    return false;
}

// The old limit is not saved. The job was within it if sbatch refuses jobs that are not, or if the
// scheduler had passed the job and was only waiting for nodes.
static bool was_within_memory_limit(const struct pending_pass *pass, const struct job *job)
{
    return pass->enforces_limits || job->state_reason == REASON_PRIORITY ||
           job->state_reason == REASON_RESOURCES;
}

static enum obstacle obstacle_in(struct pending_pass *pass, const struct check *check,
                                 const struct partition_change *change, const struct job *job)
{
    const uint32_t minutes = least_minutes(job);
    if (!change->before.is_known || !change->after.is_known)
        return OBSTACLE_NONE;
    if (minutes > change->after.max_minutes && !overrides_max_time(pass, check, job))
        return minutes > change->before.max_minutes ? OBSTACLE_OLD : OBSTACLE_TIME;
    const struct demand demand = demand_of(pass, job);
    if (change->max_memory && demand.memory > change->max_memory)
        return was_within_memory_limit(pass, job) ? OBSTACLE_MEMORY_LIMIT : OBSTACLE_OLD;
    return change->has_same_nodes ? OBSTACLE_NONE : known_obstacle_in_nodes(pass, change, &demand);
}

static void report(const struct pending_pass *pass, struct check *check, const struct job *job,
                   const struct partition_change *change, enum obstacle obstacle)
{
    const struct demand demand = demand_of(pass, job);
    AUTO_STRBUF struct strbuf text = {0};
    if (obstacle == OBSTACLE_TIME) {
        if (least_minutes(job) == UINT32_MAX)
            strbuf_puts(&text, "unlimited time");
        else
            strbuf_printf(&text, "%" PRIu32 " minutes", least_minutes(job));
        strbuf_printf(&text, ", but the MaxTime of partition %s goes down to %" PRIu32 " minutes",
                      change->name, change->after.max_minutes);
    } else if (obstacle == OBSTACLE_MEMORY_LIMIT) {
        strbuf_printf(&text,
                      "%" PRIu64 " MiB of memory, but MaxMemPerNode is %" PRIu64 " in partition %s",
                      demand.memory, change->max_memory, change->name);
    } else {
        strbuf_printf(&text, "%zu node%s", demand.nodes, text_plural(demand.nodes));
        if (obstacle == OBSTACLE_MEMORY)
            strbuf_printf(&text, " with %" PRIu64 " MiB of memory", demand.memory);
        if (obstacle != OBSTACLE_NODE_COUNT && demand.constraint)
            strbuf_printf(&text, " %s the features %s",
                          obstacle == OBSTACLE_MEMORY ? "and" : "with", demand.constraint);
        strbuf_printf(&text, ". Partition %s had enough, but with %s it does not", change->name,
                      check->subject->conf->path);
    }
    check_report_job(check, FINDING_JOB_STRANDED, 0, job, "The job asks for %s.", text.data);
}

// One partition that will take the job is enough.
static void check_partitions(struct pending_pass *pass, struct check *check,
                             const struct cluster *cluster, const struct job *job)
{
    const struct partition_change *changed = NULL;
    enum obstacle worst = OBSTACLE_OLD;
    AUTO_FREE char *list = xstrdup(job->partition);
    for (char *rest = list, *name; (name = strsep(&rest, ","));) {
        if (!cluster_has_partition(cluster, name))
            continue;
        const struct partition_change *change = change_of(pass, cluster, name);
        const enum obstacle obstacle =
            change ? obstacle_in(pass, check, change, job) : OBSTACLE_NONE;
        if (obstacle == OBSTACLE_NONE)
            return;
        if (obstacle > worst) {
            worst = obstacle;
            changed = change;
        }
    }
    if (changed)
        report(pass, check, job, changed, worst);
}

void pending_pass_begin(struct pending_pass *pass, const struct conf *conf)
{
    const char *enforcement = conf_value(conf, "EnforcePartLimits", "NO");
    bool enforces = true; // for ALL and ANY
    conf_boolean(enforcement, &enforces);
    *pass = (struct pending_pass){
        .knows_features = !conf_setting(conf, "NodeFeaturesPlugins"),
        .enforces_limits = enforces,
    };
}

void check_pending_job(struct pending_pass *pass, struct check *check,
                       const struct cluster *cluster, const struct job *job)
{
    AUTO_STRBUF struct strbuf lack = {0};
    const enum license_supply supply =
        job->licenses ? licenses_compare(cluster->conf, job->licenses, &lack) : LICENSES_ENOUGH;
    if (supply != LICENSES_ENOUGH)
        check_report_job(
            check, supply == LICENSES_TOO_FEW ? FINDING_JOB_STRANDED : FINDING_JOB_LICENSE_UNKNOWN,
            0, job, "The job asks for %s.", lack.data);
    else if (cluster->saved.has_all_nodes)
        check_partitions(pass, check, cluster, job);
}

void pending_pass_free(struct pending_pass *pass)
{
    VECTOR_FOREACH(change, &pass->partitions) {
        capacity_free(&change->before);
        capacity_free(&change->after);
    }
    VECTOR_FREE(&pass->partitions);
    VECTOR_FREE(&pass->qos_above_max_time);
    tdestroy(pass->judged_demands, free_entry);
    *pass = (struct pending_pass){0};
}
