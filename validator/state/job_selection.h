// SPDX-License-Identifier: GPL-2.0-or-later
// Jobs chosen on a command line: "7,10_2,11+1".
#pragma once

#include "lib/error.h"
#include "lib/vector.h"
#include "validator/state/job.h"

struct job_selector {
    char *text;
    uint32_t id;
    char kind; // '_' for an array's task, '+' for a component, or 0
    uint32_t part;
    bool has_matched;
};

typedef VECTOR(struct job_selector) job_selection;

// Adds a comma-separated list.
int job_selection_parse(job_selection *selection, const char *list, struct error *error);

// As with scancel, a bare id also chooses every task of its array or component of its job. A task
// that has not started chooses the record in which it waits.
bool job_selection_matches(job_selection *selection, const struct job *job);

void job_selection_free(job_selection *selection);
