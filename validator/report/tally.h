// SPDX-License-Identifier: GPL-2.0-or-later
// A check's findings as numbers. Ignored findings are left out.
#pragma once

#include "validator/checks/check.h"

struct tally {
    size_t by_severity[VERDICT_UNKNOWN + 1];
    size_t jobs_at_risk; // the distinct jobs that critical findings name
    // The same for two checks that found the same faults in the same files and jobs, whatever
    // their offsets and wording. Notes do not count, so it is 0 if the verdict is ok.
    uint64_t fingerprint;
};

struct tally tally_of(const struct check *check);

// The index after the run of findings that share their code and outcome with the one at `first`.
size_t tally_group_end(const struct check *check, size_t first);
