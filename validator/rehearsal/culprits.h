// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the smallest set of jobs and files without which a rehearsal passes, by real runs alone.
#pragma once

#include "validator/rehearsal/trials.h"

// Fills in the cause in check->rehearsal, and adds a finding for each culprit. `failure` and
// `scratch` are those of the whole trial that failed.
void culprits_find(struct check *check, struct trials *trials, const struct trial_result *failure,
                   int scratch);
