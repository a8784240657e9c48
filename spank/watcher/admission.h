// SPDX-License-Identifier: GPL-2.0-or-later
// Decides what becomes of each process that has ended: nothing, if it did not crash; a record of
// its own; a count against an earlier crash that it repeats; or a count of crashes past a cap.
#pragma once

#include "spank/watcher/fingerprint.h"
#include "spank/watcher/quota.h"
#include "spank/watcher/step-state.h"
#include "spank/watcher/verdict.h"

#define ADMISSION_DESCRIBED 8 // of each set of like crashes

// The crashes of the step that have one fingerprint.
struct like_crashes {
    struct fingerprint fingerprint;
    uint32_t described;
    struct event counted; // stands for the rest, if its `repeats` is not 0
    uint64_t recorded;    // how many of those a record counts already
    uint64_t told;        // and a report
};

struct admission {
    struct quota quota;
    struct verdicts verdicts;
    VECTOR(struct like_crashes) sets;
    VECTOR(struct event) described; // the header of each crash that has a record, by serial
    uint32_t repeats;
};

// Judges the pending crashes whose processes have ended, or with `takes_all`, every one. Those that
// are to have a record stay pending, marked as admitted.
void admission_judge(struct admission *admission, struct step_state *state, bool takes_all);
