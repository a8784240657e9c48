// SPDX-License-Identifier: GPL-2.0-or-later
// The few lines that tell a user, in the job's own stderr, of a failure or of stacks.
#pragma once

#include "lib/strbuf.h"
#include "spank/protocol/event.h"
#include "spank/record/record.h"

// Appends whole, escaped lines, or nothing if the job's output says enough already. `store` is the
// plugin's dir=, or null.
void notice_write(struct strbuf *out, const struct event_step *step, const struct record *records,
                  size_t count, const char *store);
