// SPDX-License-Identifier: GPL-2.0-or-later
// The few lines that tell a user, in the job's own stderr, what crashed on this node.
#pragma once

#include "lib/strbuf.h"
#include "spank/protocol/event.h"
#include "spank/record/record.h"

// Appends whole, escaped lines, or nothing if this node should leave the telling to others.
// `store` is the plugin's dir=, or null.
void report_write(struct strbuf *out, const struct event_step *step, const struct record *records,
                  size_t count, const char *store);
