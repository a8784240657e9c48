// SPDX-License-Identifier: GPL-2.0-or-later
// What a rehearsal showed, besides its findings. validator/rehearsal fills it in, for the reports.
#pragma once

#include "lib/json.h"
#include "lib/vector.h"

enum rehearsal_outcome {
    REHEARSAL_NOT_MADE,
    REHEARSAL_STARTS,
    REHEARSAL_REFUSES,
    REHEARSAL_CRASHES,
    REHEARSAL_HANGS,
};

enum rehearsal_item {
    REHEARSAL_JOB,
    REHEARSAL_RESERVATION,
    REHEARSAL_PARTITION,
    REHEARSAL_NODE,
    REHEARSAL_ITEM_COUNT
};

struct rehearsal_change {
    uint32_t job_id;
    char *name; // of anything but a job
    char *from;
    char *to; // null if it is gone
};

// All zeroes is one that was not made. Any pointer may be null.
struct rehearsal {
    enum rehearsal_outcome outcome;
    const char *when; // "while it started"
    char *program;
    char *version;
    char *message; // slurmctld's own words, one line each; or why it was not made
    char *file;    // that the message is about
    unsigned line;
    int signal;
    json_object *frames; // see rehearsal/frames.h
    bool was_exercised;
    uint64_t peak_memory;
    VECTOR(struct rehearsal_change) changes[REHEARSAL_ITEM_COUNT];
};

void rehearsal_free(struct rehearsal *rehearsal);
