// SPDX-License-Identifier: GPL-2.0-or-later
// What is left of each job that a repair ends or drops, so that its owner can submit it again.
#pragma once

#include "validator/repair/plan/context.h"

bool lost_found_is_needed(const struct plan *plan);

// Writes a private directory, job.ID, for each such job. `name` is made in `parent` if it is not
// there. All is on disk on return.
int lost_found_write(struct repair *repair, int parent, const char *name, struct error *error);

// The USER in a job directory's environment, for the caller to free; or null. The submitter set it.
char *lost_found_guess_user(int state_directory, uint32_t job_id);
