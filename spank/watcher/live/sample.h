// SPDX-License-Identifier: GPL-2.0-or-later
// Copies from one running process what BPF would copy from a dying one.
#pragma once

#include "spank/watcher/crash.h"

struct sample_plan {
    struct event event; // with the kind, pid and all else that is known already
    struct event_activity activity;
    uint32_t only_tid; // or 0 for the first thread and some others
};

// For a child that is root and has nothing else to do. It becomes the user before it follows any of
// the process's pointers. Appends the event and its chunks, unless the process is closed to the
// user or has gone.
void sample_process(struct strbuf *out, const struct sample_plan *plan,
                    const struct account *account);

// The event of a process that could not be sampled.
void sample_without_stack(struct strbuf *out, const struct sample_plan *plan);
