// SPDX-License-Identifier: GPL-2.0-or-later
// Takes batches of failures and stacks through the analysis and the recorder, apart from the step's
// crashes and under caps of their own. Nothing here blocks.
#pragma once

#include "spank/watcher/pipeline.h"

struct note_batch {
    note_list notes;
    uint32_t occasion; // enum event_occasion
    uint32_t report;   // enum event_report
};

struct note_queue {
    struct step_state *state;
    struct stages *stages;
    struct quota quota;
    VECTOR(struct note_batch) waiting; // the first may be under way
    enum pipeline_stage stage;
    struct crash_files files;
    int64_t queued_until;
    int batch;
    struct helper helper;
    struct strbuf text; // for the job's stderr; for the caller to take
};

void note_queue_init(struct note_queue *queue, struct step_state *state, struct stages *stages);

// Takes over the batch's notes.
void note_queue_add(struct note_queue *queue, struct note_batch batch);

// Does what can be done now. Returns true if nothing is waiting.
bool note_queue_advance(struct note_queue *queue);

void note_list_free(note_list *notes);
