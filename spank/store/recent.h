// SPDX-License-Identifier: GPL-2.0-or-later
// What the nodes of a job have stored about it in the last moments. With a store on each node's own
// disk, that is only what this node has. These wait for the store, which may hang.
#pragma once

#include "spank/record/assemble.h"
#include "spank/store/settings.h"

// Waits up to `wait_ms` for a crash or failure from shortly before `own`, a record of this node.
// It must be of the same step, unless `in_any_step`. Returns whether there is one.
bool recent_await_failure(const struct store_settings *settings, const struct record *own,
                          bool in_any_step, int64_t wait_ms);

// Waits up to `wait_ms` for the other nodes, until no more records come, and appends the stacks
// that have the same cause as `own`.
void recent_gather_stacks(struct assembly *all, const struct store_settings *settings,
                          const struct record *own, bool in_any_step, int64_t wait_ms);
