// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job_index.h"

enum {
    FEWEST_BUCKET_BITS = 10
};

// Ids mostly come in order, and then so do their buckets, which spares the processor's cache. The
// high bits are mixed in so that ids with a common stride still spread.
static uint32_t *bucket_of(const struct job_index *index, uint32_t job_id)
{
    const uint64_t mixed =
        ((uint64_t)job_id >> index->bucket_bits) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &index->buckets[(job_id + mixed) & (((size_t)1 << index->bucket_bits) - 1)];
}

static void link_entry(struct job_index *index, size_t position)
{
    struct job_entry *entry = &index->entries.items[position];
    uint32_t *bucket = bucket_of(index, entry->job_id);
    entry->next_in_bucket = *bucket;
    *bucket = (uint32_t)position + 1;
}

static void grow(struct job_index *index)
{
    free(index->buckets);
    index->bucket_bits = MAX(index->bucket_bits + 2, FEWEST_BUCKET_BITS);
    index->buckets = xcalloc((size_t)1 << index->bucket_bits, sizeof *index->buckets);
    for (size_t i = 0; i < index->entries.count; i++)
        link_entry(index, i);
}

void job_index_add(struct job_index *index, const struct job *job)
{
    if (!index->buckets || index->entries.count >> index->bucket_bits)
        grow(index);
    const struct job_entry entry = {
        .offset = job->offset,
        .job_id = job->job_id,
        .array_job_id = job->array_job_id,
        .het_job_id = job->het_job_id,
        .base_state = (uint8_t)job_base_state(job),
        .is_batch = job->batch_flag != 0,
        .is_array_head = job->array.present,
        .is_het_follower = job->het_job_offset != 0,
        .has_container = job->container != NULL,
        .may_requeue = job->details.requeue != 0,
    };
    VECTOR_PUSH(&index->entries, entry);
    link_entry(index, index->entries.count - 1);
}

struct job_entry *job_index_find(const struct job_index *index, uint32_t job_id)
{
    uint32_t number = index->buckets ? *bucket_of(index, job_id) : 0;
    while (number && index->entries.items[number - 1].job_id != job_id)
        number = index->entries.items[number - 1].next_in_bucket;
    return number ? &index->entries.items[number - 1] : NULL;
}

void job_index_free(struct job_index *index)
{
    VECTOR_FREE(&index->entries);
    free(index->buckets);
    *index = (struct job_index){0};
}
