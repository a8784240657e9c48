// SPDX-License-Identifier: GPL-2.0-or-later
// The health check's rehearsals. One is made when a configuration file or slurmctld has changed,
// and then at every run for as long as it finds something.
#pragma once

#include "validator/checks/check.h"
#include "validator/monitor/memory.h"

// Adds a rehearsal to the check, if one is due and can be made, and brings *memory
// up to date. Says once that none can be made, and once that they work again.
void rehearsing_run_if_due(struct check *check, const struct subject_request *request,
                           int64_t deadline, struct rehearsal_memory *memory);
