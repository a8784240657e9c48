// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/job_index.h"

enum {
    FEWEST_SLOT_BITS = 10
};

// The slot that holds the id, or the empty one where it belongs.
static uint32_t *find_slot(const struct job_index *index, uint32_t job_id)
{
    const size_t mask = ((size_t)1 << index->slot_bits) - 1;
    size_t slot = (job_id * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - index->slot_bits);
    while (index->slots[slot] && index->entries.items[index->slots[slot] - 1].job_id != job_id)
        slot = (slot + 1) & mask;
    return &index->slots[slot];
}

static void grow(struct job_index *index)
{
    free(index->slots);
    index->slot_bits = MAX(index->slot_bits + 2, FEWEST_SLOT_BITS);
    index->slots = xcalloc((size_t)1 << index->slot_bits, sizeof *index->slots);
    for (uint32_t i = 0; i < index->entries.count; i++)
        *find_slot(index, index->entries.items[i].job_id) = i + 1;
}

void job_index_add(struct job_index *index, const struct job *job)
{
    if (2 * (index->entries.count + 1) > (size_t)1 << index->slot_bits)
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
    *find_slot(index, job->job_id) = (uint32_t)index->entries.count;
}

struct job_entry *job_index_find(const struct job_index *index, uint32_t job_id)
{
    const uint32_t number = index->slots ? *find_slot(index, job_id) : 0;
    return number ? &index->entries.items[number - 1] : NULL;
}

void job_index_free(struct job_index *index)
{
    VECTOR_FREE(&index->entries);
    free(index->slots);
    *index = (struct job_index){0};
}
