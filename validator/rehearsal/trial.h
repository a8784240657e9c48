// SPDX-License-Identifier: GPL-2.0-or-later
// What happens inside the seal, for one state. slurmctld starts and stops, so that its save shows
// what a start does. On a second copy it starts, is used, and stops. Then it starts on that save.
#pragma once

#include "validator/rehearsal/launch.h"
#include "validator/rehearsal/seal/calls.h"
#include "validator/rehearsal/state_copy.h"
#include "validator/suspect/suspect.h"

// In scratch: the save and the log of the first start, and the log of the last.
#define TRIAL_AFTER "after"
#define TRIAL_FIRST_LOG "first.log"
#define TRIAL_LAST_LOG "last.log"

enum trial_step {
    TRIAL_START,
    TRIAL_STOP,
    TRIAL_RUN,
    TRIAL_LIST,
    TRIAL_END_JOBS,
    TRIAL_FAIL_NODES,
    TRIAL_SAVE,
    TRIAL_RESTART,
};

// A search needs only to know whether slurmctld fails, which takes fewer starts.
enum trial_extent {
    TRIAL_WHOLE,
    TRIAL_USE_AND_RESTART,
    TRIAL_USE_ONLY,
    TRIAL_START_AND_STOP,
};

enum trial_outcome {
    TRIAL_STARTS,
    TRIAL_REFUSES,
    TRIAL_CRASHES,
    TRIAL_HANGS,
};

struct trial_result {
    enum trial_outcome outcome;
    enum trial_step step;   // the last that was begun
    bool lacks_file;        // it refuses, but only after it has waited for that file
    int signal;             // if it crashes
    struct suspect suspect; // likewise
    unsigned starts;
    char obstacle[CALLS_OBSTACLE_SIZE]; // of the last start; see calls.h
    bool met_obstacle_at_first;
    bool has_saved;          // the first start stopped well, so TRIAL_AFTER has its save
    struct error why_unused; // why Slurm's commands could not exercise it, or ""
    uint64_t peak_memory;
};

struct trial {
    const struct launch *launch;
    struct state_source source;
    enum trial_extent extent;
    unsigned hang_after; // seconds
    uint64_t memory_limit;
    int64_t deadline;
    struct trial_result result;
};

// Fills in trial->result, and returns a descriptor of scratch. Returns -1 if there is no result.
int trial_run(struct trial *trial, struct error *error);

// As the end of a sentence: "while it started", "when its nodes failed".
const char *trial_step_phrase(enum trial_step step);
