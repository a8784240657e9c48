// SPDX-License-Identifier: GPL-2.0-or-later
// Which records a damaged job_state still has, and which of the sources' belong with them.
#pragma once

#include "validator/repair/plan/context.h"

enum {
    FROM_JOB_STATE = UINT16_MAX
};

// A record that the rebuilt job_state will have.
struct kept_record {
    uint64_t place; // in job_state: of the record itself, or of the one that it follows
    uint64_t offset;
    uint32_t length;
    uint32_t job_id;
    uint32_t array_job_id;
    uint32_t array_task_id;
    uint16_t source;
    bool precedes_loss : 1;
    bool has_lost_end : 1; // zeroes have taken its last fields
    bool is_duplicate : 1;
    bool is_replacement : 1; // of a record that has lost its end
};

struct recovery {
    struct state_file file; // its records_start is 0 if it has no header, or is not there
    struct job_reader reader;
    VECTOR(struct kept_record) records;
    bool starts_with_loss;
    uint32_t sequence; // the highest in any header
};

#define RECOVERY_INIT ((struct recovery){.file = STATE_FILE_INIT})

// Opens the sources too, and notes the gaps in the plan. The records end in the file's order.
int recovery_run(struct recovery *recovery, struct repair *repair, struct error *error);
void recovery_free(struct recovery *recovery);
