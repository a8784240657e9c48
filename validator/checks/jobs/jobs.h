// SPDX-License-Identifier: GPL-2.0-or-later
// The checks of job records. The pass over job_state calls them.
#pragma once

#include "validator/checks/job_pass.h"

// Checks of one record, which need nothing but the target.
void check_job_fields(struct check *check, const struct job *job);
void check_job_upgrade(struct check *check, const struct job *job);
void check_job_allocation(struct check *check, const struct job *job);
void check_job_gres(struct check *check, const struct job *job);
void check_job_steps(struct check *check, const struct job *job);
void check_step_gres(struct check *check, const struct job *job, const struct step *step);

// Checks of jobs against each other: the first for each job in turn, the second after the last.
void check_job_identity(struct job_pass *pass, const struct job *job);
void check_job_relations(struct job_pass *pass);

// Checks of jobs against their directories, scripts and environments.
void check_job_files(struct job_pass *pass);
