// SPDX-License-Identifier: GPL-2.0-or-later
// How much time and memory a rehearsal may take.
#pragma once

#include "validator/checks/check.h"
#include "validator/rehearsal/options.h"

struct budget {
    unsigned hang_after; // seconds for one start or stop
    uint64_t memory_limit;
};

// Fails if the host is too short of memory for a second slurmctld.
int budget_plan(struct budget *budget, const struct check *check,
                const struct rehearsal_options *options, struct error *error);
