// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of a job's allocation and details: is all there that slurmctld will use unchecked?
#include <inttypes.h>

#include "lib/slurm/hostlist.h"
#include "lib/text.h"
#include "validator/checks/jobs/circumstances.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/layouts/facts.h"

static enum circumstances circumstances_of(const struct job *job)
{
    enum circumstances circumstances = job->nodes ? WITH_NODES : 0;
    size_t node_count;
    if (!job->kill_on_node_fail && hostlist_count(job->nodes, &node_count, NULL) == 0 &&
        node_count > 1)
        circumstances |= WITH_NO_KILL;
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        if (!step_has_started(step, job->release) || !step->layout.present)
            continue;
        circumstances |= WITH_STEP;
        if (step_uses_job_cpus(step, job->release))
            circumstances |= WITH_ORDINARY_STEP;
    }
    return circumstances;
}

static bool has_started_step(const struct job *job)
{
    for (size_t i = 0; i < job->steps.count; i++)
        if (step_has_started(&job->steps.items[i], job->release))
            return true;
    return false;
}

static void check_missing_resources(struct check *check, const struct job *job)
{
    // In a federation, a job that another cluster runs has no allocation here.
    const bool holds_nodes =
        (job_is_active(job) || job_is_completing(job)) && !(job->job_state & JOB_FLAG_REVOKED);
    const enum circumstances gang =
        job->het_job_id && check->target.release >= GANG_SKIPS_HET_JOBS_SINCE ? WITH_NO_TIME_SLICE
                                                                              : 0U;
    if (holds_nodes || has_started_step(job))
        check_report_job(check, FINDING_JOB_RESOURCES_MISSING, circumstances_of(job) | gang, job,
                         "The job %s and has %zu step%s, but its record has no job_resources.",
                         holds_nodes ? "holds nodes" : "holds no nodes", job->steps.count,
                         text_plural(job->steps.count));
}

// The comparisons that the loader makes itself.
static bool check_loadable(struct check *check, const struct job *job)
{
    const struct job_resources *resources = &job->resources;
    const char *fault = NULL;
    if (resources->cpus.count != resources->nhosts)
        fault = "cpus does not have one entry for each node";
    else if (resources->cpu_array_reps.count != resources->cpu_array_value.count)
        fault = "cpu_array_reps and cpu_array_value differ in length";
    else if (resources->node_ranks.count && resources->node_ranks.count != resources->nhosts)
        fault = "node_ranks does not have one entry for each node";
    if (fault)
        check_report_job(check, FINDING_JOB_RESOURCES_REJECTED, 0, job,
                         "In its resources, which are for %" PRIu32 " node%s, %s.",
                         resources->nhosts, text_plural(resources->nhosts), fault);
    return !fault;
}

static void require_entries(struct check *check, const struct job *job, const char *field,
                            const struct wire_array *array, bool may_be_empty)
{
    if ((array->count || !may_be_empty) && array->count < job->resources.nhosts)
        check_report_job(check, FINDING_JOB_RESOURCES_SHORT, 0, job,
                         "Field resources.%s has entries for %" PRIu32 " of %" PRIu32 " nodes.",
                         field, array->count, job->resources.nhosts);
}

// The cores that the socket and core arrays give the job's nodes. False if they cover too few
// nodes.
static bool count_cores(const struct job_resources *resources, uint64_t *cores)
{
    const size_t rows =
        MIN(resources->sock_core_rep_count.count,
            MIN(resources->sockets_per_node.count, resources->cores_per_socket.count));
    uint64_t uncovered = resources->nhosts;
    *cores = 0;
    for (size_t i = 0; i < rows && uncovered; i++) {
        const uint64_t nodes = MIN(wire_array_at(&resources->sock_core_rep_count, i), uncovered);
        *cores += nodes * wire_array_at(&resources->sockets_per_node, i) *
                  wire_array_at(&resources->cores_per_socket, i);
        uncovered -= nodes;
    }
    return rows && !uncovered; // slurmctld sends the first row even for no nodes
}

static void require_cores(struct check *check, const struct job *job, const char *field,
                          const struct wire_bitmap *bitmap, uint64_t cores)
{
    if (bitmap->size < cores)
        check_report_job(check, FINDING_JOB_CORES_SHORT, circumstances_of(job), job,
                         "Field resources.%s has %" PRIu32 " bits for %" PRIu64 " cores.", field,
                         bitmap->size, cores);
}

static bool has_step_with_memory(const struct job *job)
{
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        if (step->memory_allocated.count && !(step->flags & STEP_FLAG_NO_MEMORY) &&
            step_is_charged(step, job->release))
            return true;
    }
    return false;
}

static void check_arrays(struct check *check, const struct job *job)
{
    const struct job_resources *resources = &job->resources;
    require_entries(check, job, "cpus_used", &resources->cpus_used, true);
    require_entries(check, job, "memory_allocated", &resources->memory_allocated,
                    !job_is_active(job));
    require_entries(check, job, "memory_used", &resources->memory_used, !has_step_with_memory(job));
    uint64_t cores;
    if (!count_cores(resources, &cores)) {
        check_report_job(check, FINDING_JOB_RESOURCES_SHORT, 0, job,
                         "The socket and core arrays of its resources cover fewer than its %" PRIu32
                         " nodes.",
                         resources->nhosts);
        return;
    }
    if (!job_is_active(job) && !has_started_step(job))
        return;
    if (resources->cpu_array_reps.count &&
        wire_array_sum(&resources->cpu_array_reps) < resources->nhosts)
        check_report_job(check, FINDING_JOB_RESOURCES_SHORT, 0, job,
                         "Field resources.cpu_array_reps covers fewer than its %" PRIu32 " nodes.",
                         resources->nhosts);
    else if (wire_array_has_zero(&resources->cpu_array_value) &&
             !wire_array_has_zero(&resources->cpus))
        check_report_job(check, FINDING_JOB_RESOURCES_SHORT, 0, job,
                         "Field resources.cpu_array_value gives no CPUs to a node that has some.");
    if (resources->nhosts && !resources->cpus_used.count)
        check_report_job(check, FINDING_JOB_CPU_USE_MISSING, circumstances_of(job), job,
                         "Field resources.cpus_used is empty.");
    require_cores(check, job, "core_bitmap", &resources->core_bitmap, cores);
    require_cores(check, job, "core_bitmap_used", &resources->core_bitmap_used, cores);
}

// Whether a step runs on more nodes than the resources describe. Which of several nodes is the one
// too many depends on slurm.conf's order, so any step on a node of the list may be past the end.
static enum circumstances steps_past_the_end(const struct job *job, size_t listed)
{
    return listed > job->resources.nhosts ? circumstances_of(job) : 0;
}

static void require_host_list(struct check *check, const struct job *job,
                              enum circumstances circumstances, const char *field, const char *list)
{
    struct error error;
    size_t count;
    if (list && hostlist_count(list, &count, &error) < 0)
        check_report_job(check, FINDING_JOB_NODES_MALFORMED, circumstances, job,
                         "Field %s cannot be read: %s.", field, error.text);
}

static void check_side_lists(struct check *check, const struct job *job)
{
    if (job_is_finished(job))
        return;
    const enum circumstances second_chance = check_second_chance(check, job);
    const enum circumstances side = WITH_SIDE_LIST | (job_is_active(job) ? second_chance : 0);
    // A pending batch job that slurmctld ends for this, it then requeues.
    if (job_is_active(job) || !second_chance)
        require_host_list(check, job, side, "nodes_completing", job->nodes_completing);
    require_host_list(check, job, side, "nodes_in_prolog", job->nodes_in_prolog);
    require_host_list(check, job, side, "nodes_resizing", job->nodes_resizing);
    // A job whose required nodes cannot be found is never requeued.
    require_host_list(check, job, WITH_SIDE_LIST, "details.req_nodes", job->details.req_nodes);
}

static void check_node_lists(struct check *check, const struct job *job)
{
    size_t count;
    if (hostlist_count(job->nodes, &count, NULL) < 0)
        require_host_list(check, job, 0, "nodes", job->nodes);
    else if (!count && job_is_active(job) && job->resources.nhosts)
        check_report_job(check, FINDING_JOB_NODES_MISSING, 0, job,
                         "The job holds resources, but field nodes is empty.");
    if (!job->resources.present || job_has_ended(job))
        return;
    if (hostlist_count(job->resources.nodes, &count, NULL) < 0)
        count = 0;
    if (count != job->resources.nhosts)
        check_report_job(check, FINDING_JOB_NODE_COUNT_WRONG,
                         steps_past_the_end(job, count) | check_second_chance(check, job), job,
                         "Its resources are for %" PRIu32
                         " node%s, but field resources.nodes names %zu.",
                         job->resources.nhosts, text_plural(job->resources.nhosts), count);
}

void check_job_allocation(struct check *check, const struct job *job)
{
    if (!job->details.present)
        check_report_job(check, FINDING_JOB_DETAILS_MISSING,
                         circumstances_of(job) | with_pending(job), job,
                         "The record has no details.");
    else if (!job->details.has_multi_core)
        check_report_job(check, FINDING_JOB_DETAILS_MISSING, circumstances_of(job), job,
                         "Its details have no multi-core data.");
    check_side_lists(check, job);
    if (!job->resources.present)
        check_missing_resources(check, job);
    else if (check_loadable(check, job))
        check_arrays(check, job);
    else
        return;
    if (job->nodes || job->resources.present)
        check_node_lists(check, job);
}
