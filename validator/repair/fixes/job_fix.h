// SPDX-License-Identifier: GPL-2.0-or-later
// The treatments that keep a job as it is: each rebuilds a faulty part from the rest of the record,
// or takes it from an older copy. A mend that has nothing more to offer changes nothing.
#pragma once

#include "validator/repair/plan/context.h"

#include "validator/codec/editor.h"

struct patient {
    struct repair *repair;
    const struct job *job; // as it was when this round began
    struct editor *record;
    unsigned earlier_actions;
    struct editor *donor;        // see mend_donor()
    const struct source *source; // of the donor, once one is found
};

// Returns the job_actions taken, or 0.
unsigned mend(struct patient *patient, const struct finding *finding);

// The newest other copy of the job, if it has not been borrowed from already. Else null.
const struct editor *mend_donor(struct patient *patient);

unsigned mend_resources(struct patient *patient);
unsigned mend_missing_resources(struct patient *patient);
unsigned mend_node_list(struct patient *patient);
unsigned mend_gres_shares(struct patient *patient);
unsigned mend_step_arrays(struct patient *patient);
