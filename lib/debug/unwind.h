// SPDX-License-Identifier: GPL-2.0-or-later
// Walks the crashed thread's stack, and finds the signal with which the crash began.
#pragma once

#include "lib/debug/machine.h"
#include "lib/debug/object_file.h"

enum {
    UNWIND_MAX_FRAMES = 256
};

struct unwound_frame {
    uint64_t pc, sp;
    bool after_call; // pc is a return address, so the frame's own code is just before it
    uint64_t registers[THREAD_REGISTERS]; // those that calls do not preserve may be a callee's
};

struct unwound {
    // A handler may have raised another signal, aborted or exited. This is what it had caught, or
    // else the fatal signal. Its number is 0 for a plain exit.
    struct thread_state origin;
    struct unwound_frame frames[UNWIND_MAX_FRAMES]; // from `origin` outwards
    size_t count;
    bool complete; // the last frame has no caller
};

enum fault_role {
    FAULT_MAY_BE_CAUSE, // the stack decides
    FAULT_IS_CAUSE,     // the process exited from inside its handler
    FAULT_IS_UNRELATED, // something else ended the process meanwhile
};

// How a thread ended.
struct thread_end {
    struct thread_state fatal;
    bool is_self_sent;         // the process sent the fatal signal to itself
    struct thread_state fault; // whose handler was running or had just returned; or all zeroes
    enum fault_role fault_role;
};

// With a null `machine`, or no registers, there are no frames.
void unwind(struct unwound *result, const struct machine *machine, struct object_cache *objects,
            const struct process_image *image, const struct thread_end *end);
