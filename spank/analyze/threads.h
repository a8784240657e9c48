// SPDX-License-Identifier: GPL-2.0-or-later
// What the process's other threads were doing, and whether that points at a race in a library.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Sets the record's threads and concurrent_use, and for the latter its advice. The cause must be
// known. `stack` is that of the thread that crashed.
void threads_describe(struct record *record, const struct batch_crash *crash,
                      const struct unwound *stack, const struct machine *machine,
                      struct object_cache *objects);
