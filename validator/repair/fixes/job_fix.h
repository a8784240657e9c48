// SPDX-License-Identifier: GPL-2.0-or-later
// The treatments that keep a job as it is: each rebuilds a faulty part from the rest of the record,
// or takes it from an older copy. A fix that has nothing more to offer changes nothing.
#pragma once

#include "validator/repair/plan/context.h"

#include "validator/codec/editor.h"

struct job_fix {
    struct repair *repair;
    const struct job *job; // as it was when this round began
    struct editor *record;
    unsigned earlier_actions;
    struct editor *other_copy;   // see job_fix_other_copy()
    const struct source *source; // of the other copy, once one is found
};

// Returns the job_actions taken, or 0.
unsigned job_fix_apply(struct job_fix *fix, const struct finding *finding);

enum {
    JOB_FIX_BLIND_COUNT = 12
};

// The same with no finding. These are the fixes that leave a sound job as it is.
unsigned job_fix_blindly(struct job_fix *fix, unsigned index);

// The newest other copy of the job, or null. It is null too once something was taken from it.
const struct editor *job_fix_other_copy(struct job_fix *fix);

unsigned job_fix_resources(struct job_fix *fix);
unsigned job_fix_missing_resources(struct job_fix *fix);
unsigned job_fix_node_list(struct job_fix *fix);
unsigned job_fix_gres_shares(struct job_fix *fix);
unsigned job_fix_step_arrays(struct job_fix *fix);
