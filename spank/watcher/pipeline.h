// SPDX-License-Identifier: GPL-2.0-or-later
// Takes a step's crashes in batches through crashlog-analyze, as the user, and crashlog-record, as
// root, and has the report for the job's stderr written. Nothing here blocks.
#pragma once

#include "spank/watcher/admission.h"
#include "spank/watcher/stages.h"

enum pipeline_stage {
    STAGE_IDLE,
    STAGE_QUEUED,
    STAGE_ANALYZING,
    STAGE_RECORDING
};

struct crash_count {
    size_t described;
    uint32_t crashes;
};

struct pipeline {
    struct step_state *state;
    struct admission admission;
    struct stages *stages;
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
    bool has_reporter;
    struct crash_count told,
        reported; // by finished reports, and with the one that is being written
};

void pipeline_init(struct pipeline *pipeline, struct step_state *state, struct stages *stages);

// Does what can be done now. Returns true if every crash has been recorded.
bool pipeline_advance(struct pipeline *pipeline);

// How many crashes the step has had, with those that were only counted.
uint32_t pipeline_count_crashes(const struct pipeline *pipeline);

// Works towards a report on the crashes that none has told of, and appends it to `out`. Returns
// true when there are none left. If `is_late`, appends a bare count in its place.
bool pipeline_report(struct pipeline *pipeline, bool is_late, struct strbuf *out);

// Whether a report could now tell of a crash that is unlike all that have been told.
bool pipeline_has_news(const struct pipeline *pipeline);
