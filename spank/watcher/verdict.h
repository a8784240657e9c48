// SPDX-License-Identifier: GPL-2.0-or-later
// Which of the ends that a layer reports are crashes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spank/watcher/crash.h"

// The children of one process that a signal has lately ended.
struct ended_children {
    uint32_t parent_pid;
    int32_t signal;
    uint32_t count;
    int64_t noted_seconds; // since the epoch
};

// What a verdict needs to know of earlier ends. All zeroes is none.
struct verdicts {
    VECTOR(struct ended_children) recent;
};

// Whether the process crashed. Children must be judged before their parents.
bool verdict_is_crash(struct verdicts *verdicts, const struct crash *crash, int64_t now_seconds);

// Drops what can no longer matter. Call it only when no process is waiting for a verdict.
void verdict_forget_old(struct verdicts *verdicts, int64_t now_seconds);
