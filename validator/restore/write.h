// SPDX-License-Identifier: GPL-2.0-or-later
// Fills a state directory from a snapshot. It replaces nothing that is there. Each file and each
// job's directory appears whole, and job_state last, so an interrupted restore can be run again.
#pragma once

#include "validator/repair/plan/context.h"

// The plan names the files. `scripts` is as from restore_jobs().
int restore_write(const struct repair *repair, int snapshot, const job_ids *scripts, int state,
                  struct error *error);
