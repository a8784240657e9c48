// SPDX-License-Identifier: GPL-2.0-or-later
// The circumstances that the rules on job records and job files depend on.
#pragma once

#include "validator/findings/catalog.h"
#include "validator/state/job.h"

static inline enum circumstances with_pending(const struct job *job)
{
    return job_base_state(job) == JOB_PENDING ? WITH_PENDING : 0;
}
