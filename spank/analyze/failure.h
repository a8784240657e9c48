// SPDX-License-Identifier: GPL-2.0-or-later
// Says why a process failed that did not crash, from the stack that it exited with.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Sets the record's cause, evidence and advice. The record must already have its frames.
void failure_explain(struct record *record, const struct batch_crash *crash,
                     const struct unwound *stack, struct object_cache *objects);
