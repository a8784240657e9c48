// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/summary.h"

const struct action_words summary_actions[] = {
    {ACTION_RESTORED, "restored",
     "The job's record was destroyed, and is taken from another copy."},
    {ACTION_END_LOST, "torn", "The job is kept, but the last fields of its record are lost."},
    {ACTION_PART_RESTORED, "part-restored", "The faulty values are taken from another copy."},
    {ACTION_CORRECTED, "mended", "The faulty values are replaced."},
    {ACTION_STATE_INFERRED, "state-inferred",
     "The job's state is worked out from its times and its nodes."},
    {ACTION_PARTITION_GUESSED, "partition-guessed",
     "The job is put in a partition, which may not be the one that it asked for."},
    {ACTION_DETAILS_DEFAULTED, "details-defaulted",
     "The job keeps running. What it asked for is replaced by defaults, and it can no longer be "
     "requeued."},
    {ACTION_COMPONENTS_REMOVED, "components-forgotten",
     "The job keeps running without the components that are gone."},
    {ACTION_STEPS_DROPPED, "steps-dropped", "The job's faulty steps are removed."},
    {ACTION_CLEARED, "cleared", "What is left of the job's last run is removed."},
    {ACTION_REQUEUED, "requeued", "The job is requeued."},
    {ACTION_HELD, "held", "The job is held."},
    {ACTION_ENDED, "ended", "The job is ended as FAILED."},
    {ACTION_DROPPED, "dropped", "The job's record is removed."},
    {ACTION_DUPLICATE, "duplicate-dropped",
     "This record is removed. An earlier record has the same job id, and keeps it."},
    {0},
};

const struct source *summary_source(const struct repair *repair, const struct planned_job *change)
{
    return change->actions & (ACTION_RESTORED | ACTION_PART_RESTORED)
               ? &repair->job_sources.items[change->source]
               : NULL;
}

bool summary_kills_work(const struct job *before, const struct planned_job *change)
{
    const bool may_run = job_is_active(before) || job_base_state(before) >= JOB_BASE_STATE_COUNT;
    return may_run && (planned_job_is_loss(change) || change->actions & ACTION_REQUEUED);
}

bool summary_holds(const struct planned_job *change)
{
    return change->actions & ACTION_HELD && !planned_job_is_loss(change);
}

void summary_lost_jobs(const struct plan *plan, job_ids *ids)
{
    VECTOR_FOREACH(id, &plan->set_aside)
        if (!plan_find_job(plan, *id) && !purged_jobs_has(&plan->purged, *id))
            VECTOR_PUSH(ids, *id);
    VECTOR_FOREACH(gap, &plan->gaps)
        if (gap->job_id && !plan_sets_aside(plan, gap->job_id))
            VECTOR_PUSH(ids, gap->job_id);
    VECTOR_SORT(ids, job_ids_compare);
}
