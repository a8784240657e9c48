// SPDX-License-Identifier: GPL-2.0-or-later
// The pass over job_state.
#pragma once

#include "validator/checks/check.h"

// Finds the job_state that the target would load, and puts each job through every check.
void check_job_state(struct check *check);
