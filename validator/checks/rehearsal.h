// SPDX-License-Identifier: GPL-2.0-or-later
// What a rehearsal showed, besides its findings. validator/rehearsal fills it in, for the reports.
#pragma once

#include "lib/json.h"
#include "lib/vector.h"
#include "validator/layouts/state_kind.h"
#include "validator/state/job_directories.h"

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

enum rehearsal_cause {
    CAUSE_NOT_SOUGHT,
    CAUSE_RECORDS,   // without the culprits, a whole rehearsal passed
    CAUSE_NOT_STATE, // it fails with no saved state too
    CAUSE_NOT_FOUND, // the search ended early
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
    json_object *frames; // see suspect/frames.h
    bool was_exercised;
    uint64_t peak_memory;
    VECTOR(struct rehearsal_change) changes[REHEARSAL_ITEM_COUNT];
    unsigned starts; // of slurmctld, in all

    enum rehearsal_cause cause;
    char *why_not_found;
    job_ids culprits; // sorted
    job_ids partners; // sorted; the jobs without which some culprit does no harm
    VECTOR(const struct state_kind *) culprit_files; // job_state stands for its unreadable bytes
};

void rehearsal_free(struct rehearsal *rehearsal);
