// SPDX-License-Identifier: GPL-2.0-or-later
// Notices a process whose handler of a fault does not end, so that the crash is told before the
// time limit. Runtimes handle harmless faults all the time, so the thread's stack has the last
// word.
#pragma once

#include "spank/watcher/notes/queue.h"

struct hung_handlers {
    struct helper sampler;
    struct handled_fault fault; // that it is looking at; its time is 0 if none
};

#define HUNG_HANDLERS_INIT ((struct hung_handlers){.sampler = HELPER_IDLE})

// Looks at the next fault that is old enough. Never blocks.
void hung_handlers_advance(struct hung_handlers *handlers, struct note_queue *queue);
