// SPDX-License-Identifier: GPL-2.0-or-later
// Applies the call frame information that libdw has decoded, to go from a frame to its caller.
//
// libdw's own unwinder wants a session for each process, which would read each library again for
// each rank, and before 0.188 it hides the stack pointer, which is how a signal frame is found.
#pragma once

#include <elfutils/libdw.h>

#include "lib/debug/machine.h"

enum cfi_result {
    CFI_STEPPED,
    CFI_OUTERMOST, // the frame says that it has no caller
    CFI_FAILED,    // the rules are bad, or need memory that was not captured
};

// Replaces the registers in *state with the caller's. Leaves them alone unless it steps.
enum cfi_result cfi_step(const struct machine *machine, const struct process_image *image,
                         Dwarf_Frame *frame, struct thread_state *state);
