// SPDX-License-Identifier: GPL-2.0-or-later
// How the state of a trial differs from the original: by a repair, or by what a search leaves out.
#pragma once

#include "lib/strbuf.h"
#include "validator/layouts/state_kind.h"
#include "validator/state/job_directories.h"

// Among jobs' ids, it stands for the bytes of job_state that are no readable record.
#define UNREADABLE_BYTES UINT32_C(0)

// A bit for each entry of state_kinds.
typedef uint64_t kind_set;

kind_set kind_set_of(const struct state_kind *kind);

// All zeroes is no change. The changes are made in this order.
struct state_edits {
    // A directory whose regular files replace their namesakes. A link in it means no change, and a
    // file that it lacks is removed.
    const char *repaired;
    kind_set emptied;
    enum release release;     // of the files that are emptied
    const job_ids *kept_jobs; // sorted; null for all
    uint32_t replaced_job;    // among them, or 0
    const struct strbuf *replacement;
};

int state_edits_apply(const struct state_edits *edits, int directory, struct error *error);
