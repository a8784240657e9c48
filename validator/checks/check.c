// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/check.h"

#include <errno.h>

#include "validator/layouts/facts.h"

// Returns the new finding, or null if no rule holds.
VPRINTF_LIKE(6)
static struct finding *add(struct check *check, enum finding_id id,
                           enum circumstances circumstances, const char *file, uint64_t offset,
                           const char *format, va_list arguments)
{
    const struct rule *rule =
        catalog_rule(&catalog[id], &check->target, circumstances | check->circumstances);
    if (!rule)
        return NULL;
    const struct finding finding = {
        .kind = &catalog[id],
        .rule = rule,
        .file = xstrdup(file),
        .offset = offset,
        .message = xvasprintf(format, arguments),
        .is_ignored = check->subject->ignored[id],
    };
    VECTOR_PUSH(&check->findings, finding);
    return &check->findings.items[check->findings.count - 1];
}

void check_report(struct check *check, enum finding_id id, enum circumstances circumstances,
                  const char *file, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(check, id, circumstances, file, offset, format, arguments);
    va_end(arguments);
}

static enum circumstances circumstances_of(const struct job *job)
{
    const bool may_requeue = job->batch_flag && job->details.requeue;
    return (job_base_state(job) == JOB_RUNNING ? WITH_RUNNING : 0) |
           (job_base_state(job) == JOB_SUSPENDED ? WITH_SUSPENDED : 0) |
           (job_is_completing(job) ? WITH_COMPLETING : 0) | (job_has_ended(job) ? WITH_ENDED : 0) |
           (may_requeue && job_is_active(job) ? WITH_REQUEUE : 0) |
           (may_requeue && job_base_state(job) == JOB_PENDING ? WITH_WAITING : 0);
}

enum circumstances check_second_chance(const struct check *check, const struct job *job)
{
    const bool may_requeue = circumstances_of(job) & (WITH_REQUEUE | WITH_WAITING);
    return may_requeue && check->target.release >= REQUEUES_AT_LOAD_SINCE ? WITH_SECOND_CHANCE : 0;
}

void check_report_job(struct check *check, enum finding_id id, enum circumstances circumstances,
                      const struct job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add(check, id, circumstances | circumstances_of(job), job->file,
                                  job->offset, format, arguments);
    va_end(arguments);
    if (finding)
        finding->job = job_summary_of(job);
}

void check_report_job_id(struct check *check, enum finding_id id, enum circumstances circumstances,
                         const char *file, uint64_t offset, uint32_t job_id, const char *format,
                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add(check, id, circumstances, file, offset, format, arguments);
    va_end(arguments);
    if (finding)
        finding->job.job_id = job_id;
}

void check_report_failure(struct check *check, const char *file, const struct error *error)
{
    check->saw_stale_file |= error->errnum == ESTALE;
    check_report(check, FINDING_CHECK_FAILED, 0, file, NO_OFFSET, "%s.", error->text);
}

void check_skip(struct check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(&check->not_checked, xvasprintf(format, arguments));
    va_end(arguments);
}

enum effect check_worst_effect(const struct check *check)
{
    enum effect worst = EFFECT_NONE;
    VECTOR_FOREACH(finding, &check->findings)
        if (!finding->is_ignored)
            worst = MAX(worst, finding->rule->effect);
    return worst;
}

enum verdict check_verdict(const struct check *check)
{
    return effect_verdict(check_worst_effect(check));
}

void check_take_over(struct check *check, struct check *other)
{
    VECTOR_FOREACH(finding, &other->findings)
        VECTOR_PUSH(&check->findings, *finding);
    VECTOR_FOREACH(phrase, &other->not_checked)
        VECTOR_PUSH(&check->not_checked, *phrase);
    other->findings.count = other->not_checked.count = 0;
    check->rehearsal = TAKE(other->rehearsal, NULL);
    VECTOR_SORT(&check->findings, finding_compare);
}

void check_free(struct check *check)
{
    VECTOR_FOREACH(finding, &check->findings)
        finding_free(finding);
    VECTOR_FOREACH(phrase, &check->not_checked)
        free(*phrase);
    VECTOR_FREE(&check->findings);
    VECTOR_FREE(&check->not_checked);
    if (check->rehearsal)
        rehearsal_free(check->rehearsal);
    free(TAKE(check->rehearsal, NULL));
    if (check->crash)
        crash_free(check->crash);
    free(TAKE(check->crash, NULL));
}
