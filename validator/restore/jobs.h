// SPDX-License-Identifier: GPL-2.0-or-later
// Makes a snapshot's job_state fit to be started now.
#pragma once

#include "validator/repair/plan/context.h"

// Writes job_state and the plan's jobs, from repair->workspace's. `scripts` gets the ids under
// which the jobs have their files, sorted.
int restore_jobs(struct repair *repair, int snapshot, uint32_t next_job_id, job_ids *scripts,
                 struct error *error);
