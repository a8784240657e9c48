// SPDX-License-Identifier: GPL-2.0-or-later
// The treatments of a job, in order of what they cost it: nothing, steps, its run, its chance to
// run, and last its record.
#pragma once

#include "validator/repair/fixes/job_fix.h"

// For a critical finding that no fix removes: takes the smallest part of the job that is still
// there. Returns the job_actions.
unsigned job_ladder_remove_least(struct job_fix *fix);

// Requeues and holds a job that runs, or else ends it. Of any other, it removes what is left of a
// run.
unsigned job_ladder_take_off_nodes(struct job_fix *fix);

// For a fault that no finding describes, each rung is tried on the record as it was.
enum {
    MOST_SINGLE_STEPS = 8,
    RUNG_OTHER_COPY = JOB_FIX_BLIND_COUNT, // those below it are job_fix_blindly()'s
    RUNG_FIRST_STEP,
    RUNG_ALL_STEPS = RUNG_FIRST_STEP + MOST_SINGLE_STEPS,
    RUNG_CLEAR,
    RUNG_REQUEUE,
    RUNG_END,
    RUNG_DROP,
};

// Returns the job_actions, or 0 if the rung has nothing to offer for this job.
unsigned job_ladder_apply(struct job_fix *fix, unsigned rung);
