// SPDX-License-Identifier: GPL-2.0-or-later
// A few facts on each job of a job_state, for the checks that compare jobs with each other.
#pragma once

#include "lib/vector.h"
#include "validator/state/job.h"

struct job_entry {
    uint64_t offset;
    uint32_t job_id;
    uint32_t array_job_id;
    uint32_t het_job_id;
    uint32_t next_in_bucket;
    uint8_t base_state;
    bool is_batch : 1;
    bool is_array_head : 1;
    bool is_het_follower : 1;
    bool has_container : 1;
    bool may_requeue : 1;
    bool is_in_whole_het_job : 1; // set by the check of heterogeneous jobs
    bool has_directory : 1;       // set by the check of job directories
};

// All zeroes is an empty index.
struct job_index {
    VECTOR(struct job_entry) entries; // in the file's order
    uint32_t *buckets;                // a hash table of entry numbers, counted from 1
    unsigned bucket_bits;
};

// Adds a job whose id is not there yet. Earlier entries may move.
void job_index_add(struct job_index *index, const struct job *job);

struct job_entry *job_index_find(const struct job_index *index, uint32_t job_id);

void job_index_free(struct job_index *index);
