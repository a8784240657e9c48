// SPDX-License-Identifier: GPL-2.0-or-later
// Names a crash's cause, with one sentence of evidence and one of advice.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Whether RLIMIT_AS refused the process memory shortly before its end. On a kernel that does not
// show that, whether the process ended close to the limit.
bool cause_is_at_address_limit(const struct event *event);

// Sets the record's cause, evidence and advice. The record must already have its signal, message,
// frames, sender and processor model.
void cause_explain(struct record *record, const struct batch_crash *crash,
                   const struct unwound *stack, struct object_cache *objects);
