// SPDX-License-Identifier: GPL-2.0-or-later
// Takes a step's crashes in batches through crashlog-analyze, as the user, and crashlog-record, as
// root, and has the report for the job's stderr written. Nothing here blocks.
#pragma once

#include "spank/watcher/admission.h"

enum pipeline_stage {
    STAGE_IDLE,
    STAGE_QUEUED,
    STAGE_ANALYZING,
    STAGE_RECORDING
};

struct pipeline {
    struct step_state *state;
    struct admission admission;
    struct program analyzer, recorder;
    VECTOR(const char *) store_words; // a place for a mode, the recorder's options, then null

    enum pipeline_stage stage;
    struct helper helper;
    int batch; // the current one, as a file
    size_t batch_count;
    int64_t queued_until;   // how long to wait for a helper slot
    struct strbuf analyses; // of the whole step
    uint32_t omitted;       // crashes past a cap that state->omitted no longer counts
    uint32_t cores_offered; // for keeping
    bool has_repeats;       // the current batch needs the analyses of earlier ones
    bool is_closing;        // take even the processes that have not ended, and the counts

    struct helper reporter;
    bool has_reporter, has_reported;
};

void pipeline_init(struct pipeline *pipeline, struct step_state *state, int count, char **words);

// Does what can be done now. Returns true if every crash has been recorded.
bool pipeline_advance(struct pipeline *pipeline);

// How many crashes the step has had, with those that were only counted.
uint32_t pipeline_count_crashes(const struct pipeline *pipeline);

// Works towards the report, and sends it to the plugin once. Returns true when that is done.
// If `is_late`, sends a bare count in its place.
bool pipeline_report(struct pipeline *pipeline, bool is_late);

// Starts crashlog-record with a flag such as "--start", in pipeline->helper. Takes over `slot`.
void pipeline_run_recorder(struct pipeline *pipeline, const char *mode, int slot, uint64_t seconds);
