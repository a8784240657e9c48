// SPDX-License-Identifier: GPL-2.0-or-later
// Which records a damaged job_state still has, and which of the sources' belong with them.
#pragma once

#include "validator/repair/plan/context.h"

enum {
    FROM_JOB_STATE = UINT16_MAX
};

// A record that the rebuilt job_state will have.
struct piece {
    uint64_t place; // in job_state: of the record itself, or of the one that it follows
    uint64_t offset;
    uint32_t length;
    uint32_t job_id;
    uint32_t array_job_id;
    uint32_t array_task_id;
    uint16_t source;
    bool precedes_loss : 1;
    bool is_torn : 1; // zeroes have taken its last fields
    bool is_duplicate : 1;
    bool is_replacement : 1; // of a torn record
};

struct survey {
    struct state_file file; // its records_start is 0 if it has no header, or is not there
    struct job_reader reader;
    VECTOR(struct piece) pieces;
    bool starts_with_loss;
    uint32_t sequence; // the highest in any header
};

#define SURVEY_INIT ((struct survey){.file = STATE_FILE_INIT})

// Opens the sources too, and notes the gaps in the plan. The pieces end in the file's order.
int survey_run(struct survey *survey, struct repair *repair, struct error *error);
void survey_free(struct survey *survey);
