// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/suspect/suspect.h"

#include "lib/cleanup.h"
#include "validator/suspect/identify.h"

// docs/postmortem.md says how these were tested.
enum {
    FARTHEST_LIKELY = 6, // functions between the crash and the nearest that holds the record
    FARTHEST_SURE = 2,
    LEAD_OF_LIKELY = 2, // times the score of the next record
    LEAD_OF_SURE = 4,
};

struct candidate {
    uint64_t address;
    uint64_t job;          // its own address, or that of a step's job
    uint32_t in_registers; // a bit for each depth
    uint32_t on_stack;
};

typedef VECTOR(struct candidate) candidate_list;

static void candidate_list_free(candidate_list *candidates)
{
    VECTOR_FREE(candidates);
}

static void note(candidate_list *candidates, uint64_t address, uint64_t job,
                 const struct stack_word *word)
{
    size_t i = 0;
    while (i < candidates->count && candidates->items[i].address != address)
        i++;
    if (i == candidates->count)
        VECTOR_PUSH(candidates, (struct candidate){.address = address, .job = job});
    struct candidate *candidate = &candidates->items[i];
    *(word->is_in_register ? &candidate->in_registers : &candidate->on_stack) |= 1u << word->depth;
}

// A step counts for its job too.
static void collect(const struct heap *heap, const struct stack_trace *trace, candidate_list *jobs,
                    candidate_list *steps)
{
    struct allocation record;
    VECTOR_FOREACH(word, &trace->words) {
        const enum allocation_kind kind = heap_read(heap, word->value, &record);
        const uint64_t job = kind == ALLOCATION_STEP  ? heap_job_of_step(heap, &record)
                             : kind == ALLOCATION_JOB ? record.address
                                                      : 0;
        if (job)
            note(jobs, job, job, word);
        if (job && kind == ALLOCATION_STEP)
            note(steps, record.address, job, word);
    }
}

// A register is worth more than a place on the stack, which is more often a leftover.
static double score(const struct candidate *candidate)
{
    double sum = 0;
    for (uint32_t depth = 0; depth < 32; depth++)
        sum += (2 * (candidate->in_registers >> depth & 1) + (candidate->on_stack >> depth & 1)) /
               (1.0 + depth);
    return sum;
}

struct leader {
    const struct candidate *candidate;
    enum suspect_result result;
};

// With `job` 0, among all; else among the steps of that job.
static struct leader find_leader(const candidate_list *candidates, uint64_t job)
{
    const struct candidate *best = NULL;
    double next = 0;
    VECTOR_FOREACH(candidate, candidates) {
        if (job && candidate->job != job)
            continue;
        if (best)
            next = MAX(next, MIN(score(best), score(candidate)));
        if (!best || score(candidate) > score(best))
            best = candidate;
    }
    if (!best)
        return (struct leader){NULL, SUSPECT_NONE};
    const uint32_t depths = best->in_registers | best->on_stack;
    const int nearest = __builtin_ctz(depths);
    const bool is_shared = __builtin_popcount(depths) > 1;
    if (is_shared && nearest <= FARTHEST_SURE && score(best) >= LEAD_OF_SURE * next)
        return (struct leader){best, SUSPECT_SURE};
    if ((is_shared || best->in_registers || nearest <= 1) && nearest <= FARTHEST_LIKELY &&
        score(best) >= LEAD_OF_LIKELY * next)
        return (struct leader){best, SUSPECT_LIKELY};
    return (struct leader){best, SUSPECT_UNCLEAR};
}

struct suspect suspect_find(const struct heap *heap, const struct stack_trace *trace,
                            struct job_reader *reader)
{
    AUTO(candidate_list_free) candidate_list jobs = {0};
    AUTO(candidate_list_free) candidate_list steps = {0};
    collect(heap, trace, &jobs, &steps);
    const struct leader job = find_leader(&jobs, 0);
    if (job.result < SUSPECT_LIKELY)
        return (struct suspect){.result = job.result};
    const struct identity identity =
        reader ? identify_job(heap, job.candidate->address, reader) : (struct identity){0};
    if (!identity.is_saved)
        return (struct suspect){.result = identity.job_id ? SUSPECT_NOT_SAVED : SUSPECT_UNMATCHED,
                                .job_id = identity.job_id};

    struct suspect suspect = {.result = job.result, .job_id = identity.job_id};
    const struct leader step = find_leader(&steps, job.candidate->address);
    struct allocation record;
    const struct step *saved =
        step.result >= SUSPECT_LIKELY && heap_read(heap, step.candidate->address, &record)
            ? identify_step(&record, &reader->job)
            : NULL;
    if (saved)
        suspect.step = step_name(saved, reader->job.release);
    return suspect;
}
