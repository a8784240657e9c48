// SPDX-License-Identifier: GPL-2.0-or-later
// Says where a crash's core is, or why there is none and how to get one next time.
#pragma once

#include "lib/debug/core_pattern.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Fills in *core. Returns an O_PATH descriptor of the file, for the caller to close, if the core is
// present or truncated, and otherwise -1.
int core_locate(struct record_core *core, const struct event_step *step,
                const struct batch_crash *crash, const struct core_pattern *pattern);

// Points *core at a lasting copy of its file.
void core_locate_moved(struct record_core *core, const char *path);
