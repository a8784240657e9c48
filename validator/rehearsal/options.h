// SPDX-License-Identifier: GPL-2.0-or-later
// What the caller of a rehearsal chooses.
#pragma once

#include <stdio.h>

#include "validator/checks/subject.h"

struct rehearsal_options {
    const struct subject_request *request; // with which the subject was opened
    unsigned hang_after;   // seconds for one start or stop; 0 to go by the size of the site
    uint64_t memory_limit; // likewise
    int64_t deadline;      // for all of it, on timestamp_monotonic_ms()'s clock
    bool finds_culprits;
    FILE *progress; // gets a line for each further run; may be null
};
