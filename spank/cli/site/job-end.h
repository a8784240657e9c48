// SPDX-License-Identifier: GPL-2.0-or-later
// What Slurm's own state and exit code say of how a job ended.
#pragma once

#include "spank/store/job-status.h"

// A sentence or two, for the caller to free; or null.
char *job_end_explain(const struct job_status *end);

// Whether a job that ends so usually leaves the record of a crash.
bool job_end_suggests_crash(const struct job_status *end);
