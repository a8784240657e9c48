// SPDX-License-Identifier: GPL-2.0-or-later
// Adds to a check what slurmctld's core and log say of its last failure. docs/postmortem.md says
// how a job is found in a core.
#pragma once

#include "validator/checks/check.h"
#include "validator/rehearsal/options.h"

struct postmortem_options {
    const char *core_path; // null to look for one
    const char *log_path;  // likewise
    bool skips_rehearsal;
    struct rehearsal_options rehearsal;
};

// Fills in check->crash, once the rules have run. Fails if a file that was named is of no use.
int postmortem(struct check *check, const struct postmortem_options *options, struct error *error);
