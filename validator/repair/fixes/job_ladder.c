// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/fixes/job_ladder.h"

#include <string.h>

#include "lib/number.h"
#include "validator/checks/jobs/jobs.h"
#include "validator/repair/fixes/job_edits.h"

enum {
    USUAL_MESSAGE_TIMEOUT = 10
};

static bool step_is_faulty(const struct check *check, const struct job *job, size_t index)
{
    const struct step *step = &job->steps.items[index];
    for (const struct step *earlier = job->steps.items; earlier < step; earlier++)
        if (earlier->step_number == step->step_number &&
            earlier->step_het_comp == step->step_het_comp &&
            step_kind(step, job->release) != STEP_PENDING)
            return true;
    struct job with_one_step = *job;
    with_one_step.steps.items = step;
    with_one_step.steps.count = 1;
    AUTO(check_free)
    struct check trial = {check->subject, check->target, .circumstances = check->circumstances};
    check_job_steps(&trial, &with_one_step);
    return check_verdict(&trial) == VERDICT_CRITICAL;
}

static unsigned drop_faulty_steps(struct job_fix *fix)
{
    bool changed = false;
    for (size_t i = fix->job->steps.count; i-- > 0;)
        if (step_is_faulty(&fix->repair->check, fix->job, i))
            changed |= editor_clear(fix->record, FIELD_IN(FIELD(job, steps), i, NULL));
    return changed ? ACTION_STEPS_DROPPED : 0;
}

// A heterogeneous job can be requeued only as a whole, and its other components may be healthy.
static bool may_requeue(const struct repair *repair, const struct job *job)
{
    if (!job->batch_flag || !job->details.requeue || job->het_job_id)
        return false;
    if (!repair->directories.count)
        return true;
    struct job_files files = {.job_id = job->array_job_id ? job->array_job_id : job->job_id};
    job_directories_inspect(repair->subject->directory, &files, 1);
    return !files.script && (!files.environment || job->container);
}

// When a node registers, slurmctld does not kill the processes of a job that ended this recently.
static int64_t message_timeout(const struct repair *repair)
{
    const struct conf *conf = repair->subject->conf;
    uint64_t seconds = USUAL_MESSAGE_TIMEOUT;
    if (conf)
        number_parse(conf_value(conf, "MessageTimeout", ""), UINT16_MAX, &seconds);
    return (int64_t)seconds;
}

unsigned job_ladder_take_off_nodes(struct job_fix *fix)
{
    const int64_t now = fix->repair->saved;
    if (!job_is_active(fix->job))
        return job_edit_clear(fix->record, now);
    return may_requeue(fix->repair, fix->job)
               ? job_edit_requeue(fix->record, now)
               : job_edit_end(fix->record, now - message_timeout(fix->repair));
}

unsigned job_ladder_remove_least(struct job_fix *fix)
{
    const struct job *job = fix->job;
    const int64_t now = fix->repair->saved;
    unsigned actions = drop_faulty_steps(fix);
    if (!actions)
        actions = job_ladder_take_off_nodes(fix);
    if (!actions && job_base_state(job) == JOB_PENDING)
        actions = job_edit_end(fix->record, now);
    return actions ? actions : ACTION_DROPPED;
}

// Only if nothing has happened to the job since, or the copy would take that back.
static unsigned take_other_copy(struct job_fix *fix)
{
    const struct job *job = fix->job;
    const struct editor *other_copy = job_fix_other_copy(fix);
    const struct job *older = other_copy ? &fix->source->reader.job : NULL;
    if (!older || older->job_state != job->job_state || older->array.present ||
        older->restart_cnt != job->restart_cnt || older->start_time != job->start_time ||
        older->next_step_id != job->next_step_id || older->steps.count != job->steps.count)
        return 0;
    const struct strbuf *theirs = &other_copy->bytes;
    const struct strbuf *ours = &fix->record->bytes;
    if (theirs->length == ours->length && !memcmp(theirs->data, ours->data, ours->length))
        return 0;
    editor_load(fix->record, theirs->data, theirs->length);
    return ACTION_PART_RESTORED | job_edit_hold(fix->record);
}

static unsigned drop_steps(struct job_fix *fix, size_t first, size_t end)
{
    bool changed = false;
    for (size_t i = MIN(end, fix->job->steps.count); i-- > first;)
        changed |= editor_clear(fix->record, FIELD_IN(FIELD(job, steps), i, NULL));
    return changed ? ACTION_STEPS_DROPPED : 0;
}

unsigned job_ladder_apply(struct job_fix *fix, unsigned rung)
{
    const struct job *job = fix->job;
    const int64_t now = fix->repair->saved;
    const bool is_active = job_is_active(job);
    switch (rung) {
    case RUNG_OTHER_COPY:
        return take_other_copy(fix);
    case RUNG_ALL_STEPS:
        return job->steps.count > 1 ? drop_steps(fix, 0, SIZE_MAX) : 0;
    case RUNG_CLEAR:
        return is_active ? 0 : job_edit_clear(fix->record, now);
    case RUNG_REQUEUE:
        return is_active && may_requeue(fix->repair, job) ? job_edit_requeue(fix->record, now) : 0;
    case RUNG_END:
        return job_is_finished(job)
                   ? 0
                   : job_edit_end(fix->record,
                                  now - (is_active ? message_timeout(fix->repair) : 0));
    case RUNG_DROP:
        return ACTION_DROPPED;
    default:
        return rung < RUNG_OTHER_COPY
                   ? job_fix_blindly(fix, rung)
                   : drop_steps(fix, rung - RUNG_FIRST_STEP, rung - RUNG_FIRST_STEP + 1);
    }
}
