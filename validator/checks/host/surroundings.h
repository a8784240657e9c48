// SPDX-License-Identifier: GPL-2.0-or-later
// What surrounds the live StateSaveLocation. None of it applies to a copy.
#pragma once

#include "validator/checks/check.h"
#include "validator/site/account.h"

// Call after the pass over job_state, which finds the time of the last save.
void check_surroundings(struct check *check);

// Its parts.
void check_access(struct check *check, const struct account *slurm_user);
void check_identity(struct check *check, const struct account *slurm_user);
void check_disk(struct check *check, const struct account *slurm_user);
