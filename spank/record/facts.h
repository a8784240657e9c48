// SPDX-License-Identifier: GPL-2.0-or-later
// What an event says outright, put into a record. Opens no file.
#pragma once

#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Fills in the process's names, its signal, the sender, its limits and what was dropped.
void facts_from_event(struct record *record, const struct batch_crash *crash);

// Makes `signal` the one with which the crash began: replaces the record's signal, si_code, fault
// address and final signal.
void facts_set_signal(struct record *record, const struct event *event,
                      const struct thread_state *signal);

// The cause, as far as it is known without an analysis.
enum crash_cause facts_cause(const struct event_step *step, const struct event *event);
