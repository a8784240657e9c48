// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/summary.h"

const struct action_words summary_actions[] = {
    {ACTION_RESTORED, "restored", "its destroyed record is restored"},
    {ACTION_END_LOST, "torn", "it is kept, though the last fields of its record are destroyed"},
    {ACTION_PART_RESTORED, "part-restored", "the faulty part of its record is restored"},
    {ACTION_CORRECTED, "mended", "its record is mended"},
    {ACTION_STATE_INFERRED, "state-inferred", "its state is worked out from its other fields"},
    {ACTION_PARTITION_GUESSED, "partition-guessed",
     "it is put in a partition that may not be the one it asked for"},
    {ACTION_DETAILS_DEFAULTED, "details-defaulted",
     "it runs on with defaults for what it asked for, and cannot be requeued"},
    {ACTION_COMPONENTS_REMOVED, "components-forgotten",
     "it runs on without the components that are gone"},
    {ACTION_STEPS_DROPPED, "steps-dropped", "its faulty steps are dropped"},
    {ACTION_CLEARED, "cleared", "it loses its stale steps, allocation and COMPLETING flag"},
    {ACTION_REQUEUED, "requeued", "it is requeued"},
    {ACTION_HELD, "held", "it is held"},
    {ACTION_ENDED, "ended", "it is ended as failed"},
    {ACTION_DROPPED, "dropped", "its record is dropped"},
    {ACTION_DUPLICATE, "duplicate-dropped", "this record is dropped, and the first keeps the id"},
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
