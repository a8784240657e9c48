// SPDX-License-Identifier: GPL-2.0-or-later
// The circumstances that the rules on job records and job files depend on.
#pragma once

#include "validator/checks/catalog.h"
#include "validator/format/job.h"

enum {
    WITH_NODES = FIRST_OWN_CIRCUMSTANCE,
    WITH_STEP = FIRST_OWN_CIRCUMSTANCE << 1,          // a started step with a layout
    WITH_ORDINARY_STEP = FIRST_OWN_CIRCUMSTANCE << 2, // of those, one that srun started
    WITH_NO_KILL = FIRST_OWN_CIRCUMSTANCE << 3,  // on several nodes, and outlives their failure
    WITH_FALLBACK = FIRST_OWN_CIRCUMSTANCE << 4, // job_state.old can be opened
    WITH_NO_LAYOUT = FIRST_OWN_CIRCUMSTANCE << 5,
    WITH_NO_LEADER = FIRST_OWN_CIRCUMSTANCE << 6,
    WITH_BATCH = FIRST_OWN_CIRCUMSTANCE << 7,
    WITH_PENDING = FIRST_OWN_CIRCUMSTANCE << 8,
    WITH_SIDE_LIST = FIRST_OWN_CIRCUMSTANCE << 9, // a list of nodes, but not the job's own
    WITH_REQUIRED_LIST = FIRST_OWN_CIRCUMSTANCE << 10,
    WITH_UNKNOWN_NODE = FIRST_OWN_CIRCUMSTANCE << 11,
    WITH_WILDCARD = FIRST_OWN_CIRCUMSTANCE << 12,         // a step number that matches every step
    WITH_NO_TIME_SLICE = FIRST_OWN_CIRCUMSTANCE << 13,    // the gang scheduler passes the job over
    WITH_FAILED_COMPONENT = FIRST_OWN_CIRCUMSTANCE << 14, // of a heterogeneous job, as NODE_FAIL
};

static inline unsigned with_pending(const struct job *job)
{
    return job_base_state(job) == JOB_PENDING ? WITH_PENDING : 0U;
}
