// SPDX-License-Identifier: GPL-2.0-or-later
// The flags in a job's job_state field, and the releases that have each.
#pragma once

#include "validator/layouts/release.h"

struct job_flag {
    const char *name;
    unsigned bit;
    bool is_shown; // by squeue, in place of the state
    enum release since;
    enum release through;
};

// In the order in which squeue prefers them. A null name ends the table.
extern const struct job_flag job_flags[];
