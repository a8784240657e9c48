// SPDX-License-Identifier: GPL-2.0-or-later
// Walks the crashed thread's stack, and finds the signal with which the crash began.
#pragma once

#include "lib/debug/machine.h"
#include "lib/debug/object_file.h"

enum {
    UNWIND_MAX_FRAMES = 256
};

struct unwound_frame {
    uint64_t pc;
    bool after_call; // pc is a return address, so the frame's own code is just before it
    uint64_t registers[SNAPSHOT_REGISTERS]; // those that calls do not preserve may be a callee's
};

struct unwound {
    // A handler may have raised another signal, aborted or exited. This is what it had caught, or
    // else the fatal signal. Its number is 0 for a plain exit.
    struct snapshot_signal origin;
    struct unwound_frame frames[UNWIND_MAX_FRAMES]; // from `origin` outwards
    size_t count;
    bool complete; // the last frame has no caller
};

// With a null `machine`, or no registers, there are no frames.
void unwind(struct unwound *result, const struct machine *machine, struct images *images,
            const struct batch_crash *crash);
