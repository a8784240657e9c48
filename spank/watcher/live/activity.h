// SPDX-License-Identifier: GPL-2.0-or-later
// Whether a process is at work, judged from two looks at its counters. It is never stopped for
// this.
#pragma once

#include "spank/protocol/event.h"
#include "spank/watcher/live/procfs.h"

struct process_activity {
    struct process_status status;
    uint32_t task_pid;      // of the task that it is or descends from, or 0
    uint64_t cpu_ns, bytes; // that it has used, and read and written
    int64_t seen_ms;        // by timestamp_monotonic_ms()
    int64_t since_ms;       // when it was first seen in its present state
    struct event_activity activity;
};

// Looks at the process again. `process` has the new status, and `before` is null the first time.
void activity_update(struct process_activity *process, const struct process_activity *before,
                     uid_t uid);

// Sets the file that a blocked process waits on. This reads its memory, and so may hang.
void activity_find_file(struct process_activity *process);
