// SPDX-License-Identifier: GPL-2.0-or-later
// The two halves of `slurm-statecheck dump`. Each returns the exit status.
#pragma once

#include "lib/json.h"
#include "validator/findings/catalog.h"
#include "validator/state/job_selection.h"
#include "validator/state/state_file.h"

struct dump_options {
    bool as_json;
    bool redact;
    job_selection jobs; // empty for all
};

enum verdict dump_jobs(struct state_file *file, struct dump_options *options);

// Any file, field by field.
enum verdict dump_file(struct state_file *file, const struct dump_options *options);

// For both: writes the header's fields, and opens the array of records.
void dump_begin_json(struct json_stream *stream, struct state_file *file,
                     const struct dump_options *options);
