// SPDX-License-Identifier: GPL-2.0-or-later
// Copies a core, and the temporary files that a debugger will need with it, to where they last.
#pragma once

#include "lib/debug/object_file.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// What is left of the caps. Copying uses it up.
struct keep_allowance {
    uint32_t cores;
    uint64_t bytes;
    int64_t deadline; // by timestamp_monotonic_ms()
};

struct keep_allowance core_keep_allowance(const struct event_step *step);

// Copies the core behind the O_PATH descriptor into a new directory below step->keep_directory, and
// points the record at the copies. On failure it leaves no part of a file, and the core's advice
// says why.
void core_keep(struct record *record, int core, const struct event_step *step,
               const struct batch_crash *crash, struct object_cache *objects,
               struct keep_allowance *allowance);
