// SPDX-License-Identifier: GPL-2.0-or-later
// The health check's rehearsals. One is made when a configuration file or slurmctld has changed,
// and then at every run for as long as it finds something.
#pragma once

#include "validator/checks/check.h"
#include "validator/monitor/memory.h"

// A second check of the same subject, for which slurmdbd is asked too. Starts as all zeroes.
struct rehearsing {
    struct subject subject; // borrows all but slurmdbd's answers
    struct check check;
};

// Returns the check to report: one with a rehearsal if that is due and can be made, or else
// `check`. Brings *memory up to date. Says once that none can be made, and once that they work
// again.
const struct check *rehearsing_run_if_due(struct rehearsing *rehearsing, const struct check *check,
                                          const struct subject_request *request, int64_t deadline,
                                          struct rehearsal_memory *memory);

void rehearsing_free(struct rehearsing *rehearsing);
