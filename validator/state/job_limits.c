// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/job_limits.h"

#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"

#define MEMBER(type, member) offsetof(type, member), sizeof((type *)NULL)->member

// The tests are in _load_job_state() and _load_job_details().
const struct job_limit job_limits[] = {
    {FIELD(job, kill_on_node_fail), MEMBER(struct job, kill_on_node_fail), .most = 1,
     .replacement = 1},
    {FIELD(job, batch_flag), MEMBER(struct job, batch_flag), .most = 5, .replacement = 1,
     .tested_through = CHECKS_BATCH_FLAG_THROUGH},
    {FIELD(job, details_contiguous), MEMBER(struct job, details.contiguous), .most = 1},
    {FIELD(job, details_requeue), MEMBER(struct job, details.requeue), .most = 1},
    {FIELD(job, details_overcommit), MEMBER(struct job, details.overcommit), .most = 1},
    {FIELD(job, details_prolog_running), MEMBER(struct job, details.prolog_running), .most = 4},
    {0},
};

// The tests are in load_step_state().
const struct job_limit step_limits[] = {
    {FIELD(step, no_kill), MEMBER(struct step, no_kill), .most = 1,
     .tested_through = CHECKS_STEP_NO_KILL_THROUGH},
    {FIELD(step, cyclic_alloc), MEMBER(struct step, cyclic_alloc), .most = 1,
     .tested_through = CHECKS_CYCLIC_ALLOC_THROUGH},
    {0},
};

uint32_t job_limit_value(const struct job_limit *limit, const void *record)
{
    const void *value = (const char *)record + limit->offset;
    if (limit->size == sizeof(uint8_t))
        return *(const uint8_t *)value;
    return limit->size == sizeof(uint16_t) ? *(const uint16_t *)value : *(const uint32_t *)value;
}

bool job_limit_is_tested(const struct job_limit *limit, enum release target)
{
    return !limit->tested_through || target <= limit->tested_through;
}
