// SPDX-License-Identifier: GPL-2.0-or-later
// Runs every family of checks, in the order in which slurmctld meets their subjects.
#pragma once

#include "validator/checks/check.h"

// Never fails: what cannot be read becomes a finding. Call check_free() afterwards.
void check_run(struct check *check, const struct subject *subject);

// The same for a subject that is not open yet; a failure to open it is a finding too.
void check_open_and_run(struct check *check, struct subject *subject,
                        const struct subject_request *request);
