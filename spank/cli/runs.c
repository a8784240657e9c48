// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/runs.h"

#include <string.h>

#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/query/keymap.h"
#include "spank/cli/query/source.h"

enum {
    LAUNCH_SECONDS = 600, // a wide step starts this much later on its last node, at the worst
    LONGEST_GAP_DAYS = 30,
};

static int compare_ids(const struct record *a, const struct record *b)
{
    const int order = strcmp(a->cluster ? a->cluster : "", b->cluster ? b->cluster : "");
    return order ? order : COMPARE(record_family_id(a), record_family_id(b));
}

static int compare_jobs_then_times(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    const int order = compare_ids(a, b);
    if (order)
        return order;
    return a->user_id != b->user_id ? COMPARE(a->user_id, b->user_id) : record_compare_times(a, b);
}

static int compare_restarts(const struct record *a, const struct record *b)
{
    return COMPARE(MAX(a->restart_count, 0), MAX(b->restart_count, 0));
}

static int compare_restarts_then_times(const void *left, const void *right)
{
    const int order = compare_restarts(left, right);
    return order ? order : record_compare_times(left, right);
}

// Steps start in this order. Those without a number start with the job.
static long step_order(const struct record *record)
{
    char *end;
    const long number = strtol(record->step_id, &end, 10);
    return *end ? -1 : number;
}

// For two records that claim the same job, or the same task of an array.
static bool cannot_follow(const struct record *earlier, const struct record *later)
{
    if (later->job_id != earlier->job_id || compare_restarts(later, earlier) < 0)
        return true;
    if (compare_restarts(later, earlier) > 0)
        return false;
    const int64_t crashed = earlier->time_us / MICROSECONDS;
    if (later->job_start_time > 0 && earlier->job_start_time > 0)
        return later->job_start_time != earlier->job_start_time && later->job_start_time >= crashed;
    // Before Slurm 23.02 a node does not learn when the job started, so go by the steps.
    const bool same_node = strcmp(later->node, earlier->node) == 0;
    const bool same_step = strcmp(later->step_id, earlier->step_id) == 0;
    const int64_t slack = same_node && (same_step || step_order(later) < 0) ? 0 : LAUNCH_SECONDS;
    return step_order(later) <= step_order(earlier) && later->step_start_time - slack > crashed;
}

static bool is_another_job(const struct record *earlier, const struct record *later)
{
    const bool known_same =
        later->job_start_time > 0 && later->job_start_time == earlier->job_start_time;
    return compare_ids(earlier, later) != 0 || later->user_id != earlier->user_id ||
           (later->array_job_id > 0) != (earlier->array_job_id > 0) ||
           (!known_same &&
            later->time_us - earlier->time_us > LONGEST_GAP_DAYS * DAY_SECONDS * MICROSECONDS);
}

// How many of the records, which are in order of id, user and time, are of the same job as the
// first.
static size_t measure_job(const struct record *records, size_t count)
{
    AUTO(keymap_free) struct keymap latest = {0}; // of each task or component: its index, plus 1
    size_t length = 0;
    for (; length < count; length++) {
        const struct record *record = &records[length];
        size_t *previous = keymap_at(&latest, "%" PRId64 "+%" PRId64, record->array_task_id,
                                     record->het_job_offset);
        if ((length && is_another_job(record - 1, record)) ||
            (*previous && cannot_follow(&records[*previous - 1], record)))
            break;
        *previous = length + 1;
    }
    return length;
}

static int compare_runs(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;
    const int order = compare_ids(a->records, b->records);
    if (order)
        return order;
    return a->job_began_us != b->job_began_us ? COMPARE(a->job_began_us, b->job_began_us)
                                              : compare_restarts(a->records, b->records);
}

// An array's id comes from the job's environment, so naming one cannot displace another user's job.
static bool supersedes(const struct run *later, const struct run *earlier)
{
    bool proven = later->records->user_id == earlier->records->user_id;
    for (size_t i = 0; i < later->count; i++)
        proven = proven || later->records[i].job_id == record_family_id(&later->records[i]);
    return proven && later->job_began_us > earlier->job_began_us;
}

static void divide(struct runs *runs)
{
    VECTOR_SORT(&runs->records, compare_jobs_then_times);
    for (size_t start = 0, length; start < runs->records.count; start += length) {
        struct record *job = runs->records.items + start;
        const int64_t began_us = job->time_us;
        length = measure_job(job, runs->records.count - start);
        qsort(job, length, sizeof *job, compare_restarts_then_times);
        for (size_t i = 0; i < length; i++) {
            if (i == 0 || compare_restarts(&job[i - 1], &job[i]) != 0)
                VECTOR_PUSH(&runs->list,
                            (struct run){.records = &job[i], .job_began_us = began_us});
            runs->list.items[runs->list.count - 1].count++;
        }
    }
    VECTOR_SORT(&runs->list, compare_runs);
    VECTOR_FOREACH(run, &runs->list) {
        const struct run *end = runs->list.items + runs->list.count;
        for (const struct run *later = run + 1;
             !run->superseded && later < end && compare_ids(run->records, later->records) == 0;
             later++)
            run->superseded = supersedes(later, run);
    }
}

static void keep(const struct source *source, struct record *record)
{
    struct runs *runs = source->context;
    VECTOR_PUSH(&runs->records, TAKE(*record, record_init()));
}

static void drop_superseded(struct runs *runs)
{
    size_t kept = 0;
    size_t hidden = 0;
    VECTOR_FOREACH(run, &runs->list) {
        if (run->superseded)
            hidden += run->count;
        else
            runs->list.items[kept++] = *run;
    }
    runs->list.count = kept;
    if (hidden)
        term_message("left out %zu record%s of an earlier job with the same id. Give --duplicates "
                     "to see all.",
                     hidden, text_plural(hidden));
}

int runs_load(struct runs *runs, const struct options *options, struct error *error)
{
    struct source source = {
        .dir = options->settings.dir, .filter = &options->filter, .visit = keep, .context = runs};
    if (source_read(&source, error) < 0)
        return -1;
    runs->own_only = source.own_only;
    divide(runs);
    if (!options->duplicates && options->filter.since < 0)
        drop_superseded(runs);
    return 0;
}

void runs_free(struct runs *runs)
{
    VECTOR_FOREACH(record, &runs->records)
        record_free(record);
    VECTOR_FREE(&runs->records);
    VECTOR_FREE(&runs->list);
}
