// SPDX-License-Identifier: GPL-2.0-or-later
// What became of the jobs between two job_state files, which may be of different releases.
#pragma once

#include "lib/json.h"
#include "validator/state/job_reader.h"

enum job_change {
    JOB_GONE,
    JOB_NEW,
    JOB_CHANGED,
};

// `job` is the later record, or for JOB_GONE the earlier. `fields`, for JOB_CHANGED, is an array of
// objects with "field", "from" and "to". Both last only for the call.
typedef void job_diff_visitor(enum job_change change, const struct job *job, json_object *fields,
                              void *context);

// Visits the new and changed jobs in the later file's order, then those that are gone. Sets
// *has_gaps if either file has bytes that do not decode.
int job_diff(struct job_reader *earlier, struct job_reader *later, job_diff_visitor *visit,
             void *context, bool *has_gaps, struct error *error);
