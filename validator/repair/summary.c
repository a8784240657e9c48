// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/summary.h"

const struct action_words story_actions[] = {
    {ACTION_RESTORED, "restored", "its destroyed record is restored"},
    {ACTION_TORN, "torn", "it is kept, though the last fields of its record are destroyed"},
    {ACTION_BORROWED, "part-restored", "the faulty part of its record is restored"},
    {ACTION_MENDED, "mended", "its record is mended"},
    {ACTION_STATE_INFERRED, "state-inferred", "its state is worked out from its other fields"},
    {ACTION_PARTITION_GUESSED, "partition-guessed",
     "it is put in a partition that may not be the one it asked for"},
    {ACTION_DETAILS_INVENTED, "details-defaulted",
     "it runs on with defaults for what it asked for, and cannot be requeued"},
    {ACTION_COMPONENTS_FORGOTTEN, "components-forgotten",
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

const struct source *story_source(const struct repair *repair, const struct job_change *change)
{
    return change->actions & (ACTION_RESTORED | ACTION_BORROWED)
               ? &repair->job_sources.items[change->source]
               : NULL;
}

bool story_kills_work(const struct job *before, const struct job_change *change)
{
    const bool may_run = job_is_active(before) || job_base_state(before) >= JOB_BASE_STATE_COUNT;
    return may_run && (job_change_is_loss(change) || change->actions & ACTION_REQUEUED);
}

bool story_holds(const struct job_change *change)
{
    return change->actions & ACTION_HELD && !job_change_is_loss(change);
}

void story_lost_jobs(const struct plan *plan, job_ids *ids)
{
    VECTOR_FOREACH(id, &plan->set_aside)
        if (!plan_find_job(plan, *id) && !purged_jobs_has(&plan->purged, *id))
            VECTOR_PUSH(ids, *id);
    VECTOR_FOREACH(gap, &plan->gaps)
        if (gap->job_id && !plan_sets_aside(plan, gap->job_id))
            VECTOR_PUSH(ids, gap->job_id);
    VECTOR_SORT(ids, job_ids_compare);
}
