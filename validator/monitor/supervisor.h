// SPDX-License-Identifier: GPL-2.0-or-later
// A check for callers that need an answer whatever happens. It runs in a child process, so that a
// crash, a lack of memory or a hung file system becomes a check-failed finding.
#pragma once

#include "validator/checks/check.h"

// Reports a check, to which it may add, on stdout and stderr, and returns the exit status.
typedef int supervisor_reporter(struct check *check, const void *context);

// Checks and reports within `timeout` seconds; failing that, reports why not. A child that is stuck
// is killed and not waited for, and holds neither stdout nor stderr. Returns what `report` did, or
// complains and returns -1 if even the failure could not be reported. Where root may not read the
// live state, the check is made as SlurmUser.
int supervisor_check(const struct subject_request *request, unsigned timeout,
                     supervisor_reporter *report, const void *context);

// The second half alone: reports a check that could not be made.
int supervisor_report_failure(const struct error *why, supervisor_reporter *report,
                              const void *context);
