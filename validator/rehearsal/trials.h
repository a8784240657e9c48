// SPDX-License-Identifier: GPL-2.0-or-later
// A series of trials of one site, each in a seal of its own.
#pragma once

#include "validator/checks/check.h"
#include "validator/rehearsal/options.h"
#include "validator/rehearsal/trial.h"

// It points into itself, so it must not be moved.
struct trials {
    const struct rehearsal_options *options;
    struct launch launch;
    job_ids missing_directories;
    struct trial model; // a whole trial of the unchanged state, to be copied and changed
    unsigned starts;    // of slurmctld, so far
};

// `check` has run. *trials starts as all zeroes; always call trials_close().
int trials_open(struct trials *trials, const struct check *check,
                const struct rehearsal_options *options, struct error *error);
void trials_close(struct trials *trials);

// trial_run(), with a line of progress. `what` goes on "Run ...", and is null for no line.
int trials_run(struct trials *trials, struct trial *trial, const char *what, struct error *error);

// The same for a caller that needs only trial->result. Returns 1 if slurmctld passed, 0 if it
// failed, and -1 if there is no result.
int trials_pass(struct trials *trials, struct trial *trial, const char *what, struct error *error);
