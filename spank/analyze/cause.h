// SPDX-License-Identifier: GPL-2.0-or-later
// Names a crash's cause, with one sentence of evidence and one of advice.
#pragma once

#include "spank/capture/batch.h"
#include "spank/record/record.h"

// Whether the process had used so much of RLIMIT_AS that an allocation is likely to have failed.
bool cause_is_at_address_limit(const struct snapshot *snapshot);

// Sets the record's cause, evidence and advice. `origin` is the signal that began the crash. The
// record must already have its signal, message, frames, sender and processor model.
void cause_explain(struct record *record, const struct batch_crash *crash,
                   const struct snapshot_signal *origin);
