// SPDX-License-Identifier: GPL-2.0-or-later
// Checks of the GRES of jobs and steps. The loader takes each array's length from the file and then
// forgets it: from there on, slurmctld goes by the counts of nodes and of devices.
#include "validator/checks/jobs/jobs.h"
#include "validator/layouts/facts.h"
#include "validator/state/job_names.h"

static bool covers_devices(const struct wire_array *counts, const struct wire_bitmap *devices)
{
    return !counts->count || counts->count >= devices->size;
}

// The field that slurmctld would read past when it saves this GRES, or null.
static const char *find_short_array(const struct gres *gres)
{
    if (gres->node_counts.count && gres->node_counts.count < gres->node_cnt)
        return "node_counts";
    for (size_t i = 0; i < MIN(gres->device_counts.count, gres->devices.count); i++)
        if (!covers_devices(&gres->device_counts.items[i], &gres->devices.items[i]))
            return "device_counts";
    for (size_t i = 0; i < MIN(gres->step_device_counts.count, gres->step_devices.count); i++)
        if (!covers_devices(&gres->step_device_counts.items[i], &gres->step_devices.items[i]))
            return "step_device_counts";
    return NULL;
}

static void check_node_count(struct check *check, const struct job *job, const struct gres *gres)
{
    if (gres->node_cnt > NO_VAL)
        check_report_job(check, FINDING_JOB_FIELD_INVALID, 0, job,
                         "Field node_cnt of a GRES is more than slurmctld accepts.");
}

static void check_entry(struct check *check, const struct job *job, const struct gres *gres,
                        bool is_allocation)
{
    check_node_count(check, job, gres);
    const char *field = find_short_array(gres);
    if (!field && is_allocation && gres->devices.count && !gres->node_counts.count &&
        check->target.release >= NEEDS_GRES_NODE_COUNTS_SINCE)
        field = "node_counts";
    if (field)
        check_report_job(check, FINDING_JOB_GRES_SHORT, 0, job,
                         "In a GRES that the job %s, field %s is too short.",
                         is_allocation ? "holds" : "asked for", field);
}

static bool lacks_shares(const struct gres *gres)
{
    for (size_t node = 0; gres_is_shared(gres) && node < gres->devices.count; node++)
        if (wire_bitmap_count(&gres->devices.items[node]) &&
            (node >= gres->device_counts.count || !gres->device_counts.items[node].count))
            return true;
    return false;
}

static bool has_step_with_gres(const struct job *job)
{
    for (size_t i = 0; i < job->steps.count; i++)
        if (job->steps.items[i].gres_allocated.count)
            return true;
    return false;
}

// No loader works the shares out for a job from before 23.11.
static void check_shares(struct check *check, const struct job *job)
{
    if (check->target.release < GRES_SHARES_SINCE ||
        !(job_is_active(job) || (job_is_completing(job) && has_step_with_gres(job))))
        return;
    for (size_t i = 0; i < job->gres_allocated.count; i++) {
        const struct gres *gres = &job->gres_allocated.items[i];
        if (lacks_shares(gres)) {
            check_report_job(check, FINDING_JOB_GRES_SHARES_MISSING, 0, job,
                             "The job holds gres/%s, and %s how much of each device.",
                             gres->plugin_id == GRES_MPS ? "mps" : "shard",
                             job->release < GRES_SHARES_SINCE
                                 ? "state from before 23.11 does not say"
                                 : "its record does not say");
            return;
        }
    }
}

void check_job_gres(struct check *check, const struct job *job)
{
    check_shares(check, job);
    for (size_t i = 0; i < job->gres_allocated.count; i++)
        check_entry(check, job, &job->gres_allocated.items[i], true);
    for (size_t i = 0; job->release > ONE_GRES_LIST_THROUGH && i < job->gres_requested.count; i++)
        check_entry(check, job, &job->gres_requested.items[i], false);
}

static bool has_device_counts(const struct wire_array *counts, size_t nodes)
{
    for (size_t i = 0; i < nodes; i++)
        if (counts[i].count)
            return true;
    return false;
}

// What slurmctld would miss when it gives a step's share of one node back to its job, or null.
static const char *find_missing(const struct gres *step, const struct gres *job, size_t node)
{
    const bool is_on_node =
        !job->node_cnt || (node < job->node_counts.count && wire_array_at(&job->node_counts, node));
    if (!step->devices.items[node].hex || !is_on_node)
        return NULL;
    if (!job->devices.count)
        return "its job's devices";
    const bool is_shared = has_device_counts(job->device_counts.items, job->device_counts.count);
    if (!is_shared || node >= job->step_devices.count || !job->step_devices.items[node].hex)
        return NULL;
    if (!has_device_counts(job->step_device_counts.items, job->step_device_counts.count))
        return "its job's step_device_counts";
    if (!has_device_counts(step->device_counts.items, step->device_counts.count))
        return "device_counts";
    return NULL;
}

static const char *find_missing_in_job(const struct job *job, const struct gres *gres)
{
    // A step's arrays are by its job's nodes.
    if (gres->devices.count && gres->devices.count < job->resources.nhosts)
        return "devices";
    if (gres->nodes_in_use.hex && !gres->node_cnt)
        return "node_cnt";
    for (size_t i = 0; i < job->gres_allocated.count; i++) {
        const struct gres *held = &job->gres_allocated.items[i];
        if (held->plugin_id != gres->plugin_id)
            continue;
        for (size_t node = 0; node < gres->devices.count; node++) {
            const char *missing = find_missing(gres, held, node);
            if (missing)
                return missing;
        }
    }
    return NULL;
}

void check_step_gres(struct check *check, const struct job *job, const struct step *step)
{
    const char *field = NULL;
    for (size_t i = 0; !field && i < step->gres_requested.count; i++) {
        check_node_count(check, job, &step->gres_requested.items[i]);
        field = find_short_array(&step->gres_requested.items[i]);
    }
    for (size_t i = 0; !field && i < step->gres_allocated.count; i++) {
        const struct gres *gres = &step->gres_allocated.items[i];
        check_node_count(check, job, gres);
        field = find_short_array(gres);
        if (!field && job->release > ONE_GRES_LIST_THROUGH && !job_has_ended(job))
            field = find_missing_in_job(job, gres);
    }
    if (field)
        check_report_job(check, FINDING_STEP_ARRAYS_SHORT, 0, job,
                         "For a GRES of step %s, %s is too short.",
                         step_name(step, job->release).text, field);
}
