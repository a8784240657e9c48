// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <string.h>

#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "validator/rehearsal/changes.h"
#include "validator/state/job_names.h"
#include "validator/state/job_reader.h"

struct job_fate {
    uint32_t job_id;
    uint32_t state;
    uint32_t nodes;
    uint32_t steps;
};

// A line of the log about a job.
struct mention {
    uint32_t job_id;
    const char *line;
};

struct comparison {
    const struct changes *changes;
    VECTOR(struct job_fate) after;
    VECTOR(struct mention) mentions;
};

// Both begin with the id.
static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static struct job_fate fate_of(const struct job *job)
{
    struct job_fate fate = {.job_id = job->job_id, .state = job->job_state};
    size_t nodes = 0;
    if (job_is_active(job) && hostlist_count(job->nodes, &nodes, NULL) == 0)
        fate.nodes = (uint32_t)nodes;
    for (size_t i = 0; i < job->steps.count; i++)
        fate.steps += step_has_started(&job->steps.items[i], job->release);
    return fate;
}

// "JobId=7", or for a task of an array or a part of a heterogeneous job "JobId=5_2(7)".
static bool scan_job_id(const char *line, uint32_t *job_id)
{
    const char *cursor = strstr(line, "JobId=");
    uint64_t id;
    if (!cursor || (cursor += strlen("JobId="), !number_scan(&cursor, UINT32_MAX, &id)))
        return false;
    cursor += strspn(cursor, "_+0123456789");
    if (*cursor++ == '(')
        number_scan(&cursor, UINT32_MAX, &id);
    *job_id = (uint32_t)id;
    return true;
}

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *a = left;
    const struct mention *b = right;
    return a->job_id != b->job_id ? compare_ids(a, b) : COMPARE(a->line, b->line);
}

static void index_log(struct comparison *comparison)
{
    uint32_t job_id;
    VECTOR_FOREACH(line, &comparison->changes->log->lines)
        if (!strcasestr(*line, "recovered") && scan_job_id(*line, &job_id))
            VECTOR_PUSH(&comparison->mentions, (struct mention){job_id, *line});
    VECTOR_SORT(&comparison->mentions, compare_mentions);
}

static const char *first_mention(const struct comparison *comparison, uint32_t job_id)
{
    const struct mention *found = VECTOR_SEARCH(&comparison->mentions, &job_id, compare_ids);
    while (found && found > comparison->mentions.items && found[-1].job_id == job_id)
        found--;
    return found ? found->line : NULL;
}

// FINDING_COUNT if nothing happened to the job but what time and the scheduler do.
static enum finding_id judge(const struct job *job, const struct job_fate *before,
                             const struct job_fate *after)
{
    if (!after)
        return FINDING_REHEARSAL_JOB_LOST;
    const enum job_base_state state = after->state & JOB_BASE_STATE_MASK;
    if (state == JOB_TIMEOUT || state == JOB_DEADLINE)
        return FINDING_COUNT;
    if (state > JOB_SUSPENDED)
        return FINDING_REHEARSAL_JOB_ENDED;
    if (!job_is_active(job))
        return FINDING_COUNT;
    if (state == JOB_PENDING)
        return FINDING_REHEARSAL_JOB_REQUEUED;
    return after->nodes < before->nodes || after->steps < before->steps
               ? FINDING_REHEARSAL_JOB_SHRUNK
               : FINDING_COUNT;
}

static char *describe(const struct job_fate *fate, bool with_size)
{
    const char *state = job_base_state_name(fate->state);
    return with_size ? xasprintf("%s (nodes: %" PRIu32 ", steps: %" PRIu32 ")", state, fate->nodes,
                                 fate->steps)
                     : xstrdup(state);
}

static void compare_job(struct comparison *comparison, const struct job *job)
{
    if (job_is_finished(job))
        return;
    const struct job_fate before = fate_of(job);
    const struct job_fate *after = VECTOR_SEARCH(&comparison->after, &job->job_id, compare_ids);
    const enum finding_id id = judge(job, &before, after);
    const char *line = id == FINDING_COUNT ? NULL : first_mention(comparison, job->job_id);
    if (id == FINDING_COUNT || changes_is_own_doing(comparison->changes, line))
        return;
    AUTO_FREE char *from = describe(&before, id == FINDING_REHEARSAL_JOB_SHRUNK);
    AUTO_FREE char *to = after ? describe(after, id == FINDING_REHEARSAL_JOB_SHRUNK) : NULL;
    AUTO_FREE char *quote = changes_quote(line);
    changes_add(comparison->changes, REHEARSAL_JOB, job->job_id, NULL, from, to);
    check_report_job(comparison->changes->check, id, 0, job,
                     "It was %s, and is %s after the start.%s", from, to ? to : "gone", quote);
}

static void note_fate(struct comparison *comparison, const struct job *job)
{
    VECTOR_PUSH(&comparison->after, fate_of(job));
}

// Returns whether the file was there, and whole.
static bool each_job(struct comparison *comparison, int directory,
                     void (*visit)(struct comparison *, const struct job *))
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    const enum release target = comparison->changes->check->target.release;
    if (state_file_open_as_loaded(&file, directory, &kind_job_state, target, NULL) != OPEN_OK ||
        job_reader_open(&reader, &file, NULL) < 0)
        return false;
    bool is_whole = true;
    enum job_event event;
    while ((event = job_reader_next(&reader, NULL)) > JOB_READ_END) {
        is_whole &= event == JOB_READ_JOB;
        if (event == JOB_READ_JOB && !job_is_unlinked(&reader.job))
            visit(comparison, &reader.job);
    }
    return is_whole && event == JOB_READ_END;
}

void changes_compare_jobs(const struct changes *changes)
{
    struct comparison comparison = {.changes = changes};
    if (each_job(&comparison, changes->after, note_fate)) {
        VECTOR_SORT(&comparison.after, compare_ids);
        index_log(&comparison);
        each_job(&comparison, changes->before, compare_job);
    } else if (changes->check->job_count) {
        check_skip(changes->check, "which jobs the rehearsal kept, as its save cannot be read");
    }
    VECTOR_FREE(&comparison.after);
    VECTOR_FREE(&comparison.mentions);
}
