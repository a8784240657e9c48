// SPDX-License-Identifier: GPL-2.0-or-later
// The pass over job_state, and the families of checks that it feeds.
#pragma once

#include "validator/checks/check.h"
#include "validator/checks/config.h"
#include "validator/checks/job_index.h"
#include "validator/format/job_reader.h"

// Finds the job_state that the target would load, and puts each job through every check.
void check_job_state(struct check *check);

// Checks of one record, which need nothing but the target.
void check_job_fields(struct check *check, const struct job *job);
void check_job_upgrade(struct check *check, const struct job *job);
void check_job_allocation(struct check *check, const struct job *job);
void check_job_gres(struct check *check, const struct job *job);
void check_job_steps(struct check *check, const struct job *job);
void check_step_gres(struct check *check, const struct job *job, const struct step *step);

struct sluid_use {
    uint64_t sluid;
    uint64_t offset;
};

// What the pass remembers of the jobs.
struct job_pass {
    struct check *check;
    struct job_reader reader;
    struct job_index index;
    struct config_pass config;
    VECTOR(struct sluid_use) sluids;
    bool has_gaps; // then a job that seems to be absent may lie in one
};

// Reads a remembered job again. Null if that fails, which it reports.
const struct job *job_pass_reread(struct job_pass *pass, uint64_t offset);

// Checks of jobs against each other: the first for each job in turn, the second after the last.
void check_job_identity(struct job_pass *pass, const struct job *job);
void check_job_relations(struct job_pass *pass);

// Whether any job has this SLUID. Call it after check_job_relations(), which sorts them.
bool job_pass_has_sluid(const struct job_pass *pass, uint64_t sluid);

// What follows from MaxJobCount, after the last job.
void check_job_limit(struct job_pass *pass);

// Checks of jobs against their directories, scripts and environments.
void check_job_files(struct job_pass *pass);
