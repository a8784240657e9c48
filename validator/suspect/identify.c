// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/suspect/identify.h"

#include <string.h>

#include "lib/cleanup.h"
#include "validator/layouts/facts.h"
#include "validator/state/job_directories.h"
#include "validator/state/job_index.h"

enum {
    // With so many records matched, a place is the id's beyond doubt.
    ENOUGH_MATCHES = 3,
    MOST_TIMES = 64,
};

#define EARLIEST_TIME UINT64_C(1000000000)
#define LATEST_TIME UINT64_C(10000000000)

struct sample {
    struct allocation record;
    uint64_t times[MOST_TIMES]; // in what the record points to, which includes its details
    size_t time_count;
};

struct comparison {
    struct job_reader *reader;
    struct job_index saved;
    VECTOR(struct sample) samples; // the first is the one to identify
};

static void comparison_free(struct comparison *comparison)
{
    job_index_free(&comparison->saved);
    VECTOR_FREE(&comparison->samples);
}

static void add_sample(struct comparison *comparison, const struct heap *heap, uint64_t address)
{
    struct sample sample = {0};
    struct allocation part;
    heap_read(heap, address, &sample.record);
    if (comparison->samples.count && sample.record.size != comparison->samples.items[0].record.size)
        return;
    for (size_t i = 0; i < sample.record.size / sizeof(uint64_t); i++) {
        if (heap_read(heap, sample.record.words[i], &part) != ALLOCATION_OTHER)
            continue;
        for (size_t j = 0; j < part.size / sizeof(uint64_t) && sample.time_count < MOST_TIMES; j++)
            if (part.words[j] >= EARLIEST_TIME && part.words[j] < LATEST_TIME)
                sample.times[sample.time_count++] = part.words[j];
    }
    VECTOR_PUSH(&comparison->samples, sample);
}

static bool has_numbers(const struct allocation *record, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i + count <= record->size / sizeof(uint32_t); i++)
        if (!memcmp(record->numbers + i, numbers, count * sizeof(uint32_t)))
            return true;
    return false;
}

static bool has_word(const uint64_t *words, size_t count, uint64_t word)
{
    for (size_t i = 0; word && i < count; i++)
        if (words[i] == word)
            return true;
    return false;
}

// These never change, and every release keeps the first three side by side.
static bool has_origin_of(const struct sample *sample, const struct job *job)
{
    const uint32_t origin[] = {job->alloc_sid, job->array_job_id, job->array_task_id};
    return has_numbers(&sample->record, origin, ARRAY_SIZE(origin)) &&
           has_numbers(&sample->record, &job->user_id, 1);
}

// A requeue changes both.
static bool has_time_of(const struct sample *sample, const struct job *job)
{
    return has_word(sample->times, sample->time_count, (uint64_t)job->details.submit_time) ||
           has_word(sample->record.words, sample->record.size / sizeof(uint64_t),
                    (uint64_t)job->start_time);
}

static const struct job *read_saved(struct comparison *comparison, uint32_t job_id)
{
    const struct job_entry *entry = job_index_find(&comparison->saved, job_id);
    return entry && job_reader_reread(comparison->reader, entry->offset, NULL) == 0
               ? &comparison->reader->job
               : NULL;
}

static bool may_be_id(uint32_t number)
{
    return number && number != NO_VAL;
}

// How many records are the saved job whose id they have at this place. No two jobs share an id.
static size_t count_matches(struct comparison *comparison, size_t place)
{
    AUTO(job_ids_free) job_ids ids = {0};
    VECTOR_FOREACH(sample, &comparison->samples)
        if (may_be_id(sample->record.numbers[place]))
            VECTOR_PUSH(&ids, sample->record.numbers[place]);
    job_ids_sort(&ids);
    for (size_t i = 1; i < ids.count; i++)
        if (ids.items[i] == ids.items[i - 1])
            return 0;
    size_t matches = 0;
    VECTOR_FOREACH(sample, &comparison->samples) {
        const struct job *job = read_saved(comparison, sample->record.numbers[place]);
        matches += job && has_origin_of(sample, job) && has_time_of(sample, job);
    }
    return matches;
}

// The number at the place with the most matches. It is 0 if such places disagree.
static uint32_t read_id(struct comparison *comparison, size_t *most_matches)
{
    const struct allocation *record = &comparison->samples.items[0].record;
    uint32_t id = 0;
    *most_matches = 0;
    for (size_t place = 0; place < record->size / sizeof(uint32_t); place++) {
        const size_t matches = count_matches(comparison, place);
        const uint32_t number = record->numbers[place];
        if (matches > *most_matches)
            id = number;
        else if (matches == *most_matches && number != id)
            id = 0;
        *most_matches = MAX(*most_matches, matches);
    }
    return may_be_id(id) ? id : 0;
}

struct identity identify_job(const struct heap *heap, uint64_t address, struct job_reader *reader)
{
    AUTO(comparison_free) struct comparison comparison = {.reader = reader};
    for (enum job_event event; (event = job_reader_next(reader, NULL)) > JOB_READ_END;)
        if (event == JOB_READ_JOB && may_be_id(reader->job.job_id) &&
            !job_index_find(&comparison.saved, reader->job.job_id))
            job_index_add(&comparison.saved, &reader->job);

    address_list addresses = {0};
    add_sample(&comparison, heap, address);
    heap_find_other_jobs(heap, address, &addresses);
    VECTOR_FOREACH(other, &addresses)
        add_sample(&comparison, heap, *other);
    VECTOR_FREE(&addresses);

    size_t matches;
    const uint32_t id = read_id(&comparison, &matches);
    const struct sample *own = &comparison.samples.items[0];
    const struct job *job = id ? read_saved(&comparison, id) : NULL;
    const bool is_certain = matches >= ENOUGH_MATCHES;
    const bool is_saved = job && has_origin_of(own, job) && (is_certain || has_time_of(own, job));
    return (struct identity){is_saved || is_certain ? id : 0, is_saved};
}

static bool is_step(const struct allocation *record, const struct job *job, const struct step *step)
{
    const uint32_t id[] = {job->job_id, step->step_het_comp, step->step_number};
    if (job->release >= STEP_IDS_HAVE_PARTS_SINCE)
        return has_numbers(record, id, ARRAY_SIZE(id));
    // The step's state lies between the two, and may have changed.
    for (size_t i = 2; i < record->size / sizeof(uint32_t); i++)
        if (record->numbers[i - 2] == step->srun_pid && record->numbers[i] == step->step_number)
            return true;
    return false;
}

const struct step *identify_step(const struct allocation *record, const struct job *job)
{
    const struct step *found = NULL;
    for (size_t i = 0; i < job->steps.count; i++) {
        if (!is_step(record, job, &job->steps.items[i]))
            continue;
        if (found)
            return NULL;
        found = &job->steps.items[i];
    }
    return found;
}
