// SPDX-License-Identifier: GPL-2.0-or-later
// What a process that did not fail was doing, and which such processes are alike.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Sets the record's cause, activity, threads and signature. It must already have its frames.
void waiting_describe(struct record *record, const struct event_step *step,
                      const struct batch_crash *crash, const struct machine *machine,
                      struct object_cache *objects);

// Makes `record` stand for `other` too, which has the same signature.
void waiting_merge(struct record *record, const struct record *other);
