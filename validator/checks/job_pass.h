// SPDX-License-Identifier: GPL-2.0-or-later
// What the pass over job_state remembers, for the checks that need more than one job.
#pragma once

#include "validator/checks/check.h"
#include "validator/state/job_index.h"
#include "validator/state/job_reader.h"

struct sluid_use {
    uint64_t sluid;
    uint64_t offset;
};

struct job_pass {
    struct check *check;
    struct job_reader reader;
    struct job_index index;
    VECTOR(struct sluid_use) sluids;
    bool has_gaps; // then a job that seems to be absent may lie in one
};

// Reads a remembered job again. Null if that fails, which it reports.
const struct job *job_pass_reread(struct job_pass *pass, uint64_t offset);

// Call it after the last job, and before job_pass_has_sluid().
void job_pass_sort_sluids(struct job_pass *pass);
bool job_pass_has_sluid(const struct job_pass *pass, uint64_t sluid);

void job_pass_free(struct job_pass *pass);
