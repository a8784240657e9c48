// SPDX-License-Identifier: GPL-2.0-or-later
// A rehearsal: the site's own slurmctld is run on a copy of the state, sealed off, and what happens
// is added to a check. docs/rehearsal.md says what the seal holds, and what it cannot show.
#pragma once

#include "validator/checks/check.h"
#include "validator/rehearsal/trials.h"

// Fills in check->rehearsal and adds its findings, once the rules have run. If it cannot be made it
// fails, and leaves the check as it was.
int rehearse(struct check *check, const struct rehearsal_options *options, struct error *error);

// The same, for a caller that has further trials to make.
int rehearse_with(struct check *check, struct trials *trials, struct error *error);

// Adds the finding that says so.
void rehearse_report_failure(struct check *check, const struct error *error);
