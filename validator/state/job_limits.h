// SPDX-License-Identifier: GPL-2.0-or-later
// The highest values that slurmctld's loaders accept in a job's record. The checks report a value
// past its limit, and repair replaces it.
#pragma once

#include "validator/codec/field_path.h"
#include "validator/state/job.h"

struct job_limit {
    const struct field_path *field; // null ends a list
    size_t offset;                  // of the value, in struct job or struct step
    size_t size;
    uint32_t most;
    uint32_t replacement;
    enum release tested_through; // the last release whose loader tests it; 0 if all do
};

extern const struct job_limit job_limits[];
extern const struct job_limit step_limits[];

// This limit is not in the list, because its replacement depends on the job's steps.
#define MOST_NEXT_STEP_ID (FIRST_SPECIAL_STEP - 1)

// `record` is a struct job for one of job_limits, and a struct step for one of step_limits.
uint32_t job_limit_value(const struct job_limit *limit, const void *record);

bool job_limit_is_tested(const struct job_limit *limit, enum release target);
