// SPDX-License-Identifier: GPL-2.0-or-later
// Turns the events of one batch into explained crashes.
#pragma once

#include "lib/debug/core_pattern.h"
#include "lib/debug/machine.h"
#include "lib/debug/object_file.h"
#include "spank/analyze/core-keep.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// What a batch's crashes share.
struct analysis {
    const struct event_step *step;
    const struct machine *machine;
    struct core_pattern pattern;
    char *cpu_model;
    struct object_cache objects;
    struct keep_allowance allowance;
};

// Reads this host's settings. `step` must outlive the result.
struct analysis analysis_begin(const struct event_step *step);
void analysis_end(struct analysis *analysis);

// Fills in what happened, in a record fresh from record_init(). Returns false if it was no crash.
bool analysis_explain(struct analysis *analysis, const struct batch_crash *crash,
                      struct record *record);
