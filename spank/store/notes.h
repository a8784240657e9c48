// SPDX-License-Identifier: GPL-2.0-or-later
// What crashlog-record does for failures and stacks, besides storing them.
#pragma once

#include "spank/record/assemble.h"
#include "spank/store/settings.h"

// Asks the controller why the step's processes were told to end. Prints the number of an enum
// event_occasion, and "batch" if the job has a script; or nothing if there is no answer.
void notes_print_occasion(const struct record *step);

// Prints the records as EVENT_ANSWER_PREFIX describes, one line of JSON for each.
void notes_print_answer(const struct event_step *step, const struct assembly *assembly);

// Whether the records are to be kept: those of killed processes only if another one has failed.
// Waits up to `wait_ms` to hear of that, however long the store hangs.
bool notes_are_wanted(const struct store_settings *settings, const struct batch *batch,
                      const struct assembly *assembly, int64_t wait_ms);

// Prints the lines for the job's stderr. At a time limit they tell of the other nodes too, if the
// store answers in time. `names_store` says whether plugstack.conf has dir=.
void notes_print_notice(const struct store_settings *settings, const struct event_step *step,
                        const struct assembly *assembly, bool names_store);
