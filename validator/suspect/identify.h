// SPDX-License-Identifier: GPL-2.0-or-later
// Says which saved job a record in slurmctld's memory is. Where a record keeps its id differs from
// build to build, so that place is found by comparing several records with job_state.
#pragma once

#include "validator/state/job_reader.h"
#include "validator/suspect/heap.h"

struct identity {
    uint32_t job_id; // 0 if the place of the id cannot be found
    bool is_saved;   // then the reader is on that job
};

// The reader must be at the first job.
struct identity identify_job(const struct heap *heap, uint64_t address, struct job_reader *reader);

// The one step of `job` that fits the record, or null.
const struct step *identify_step(const struct allocation *record, const struct job *job);
