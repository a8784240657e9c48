// SPDX-License-Identifier: GPL-2.0-or-later
// What unwinding needs to know of a processor and of Linux's signal frames on it.
#pragma once

#include <stdbool.h>

#include "spank/capture/batch.h"

struct machine {
    unsigned register_count; // of those in a snapshot
    unsigned sp, fp;         // DWARF's numbers for the stack and frame pointers
    int link;                // the register that a call puts its return address in, or -1
    uint64_t address_mask;   // leaves out a return address's signature

    // Reads the frame that the kernel made for a handler, given the stack pointer after the
    // handler's return. Sets the interrupted registers, and the signal only if the frame says that
    // it was a fault. Returns false if no frame is there.
    bool (*read_signal_frame)(const struct batch_crash *crash, uint64_t sp,
                              struct snapshot_signal *signal);
};

extern const struct machine machine_x86_64, machine_aarch64;

// The one that this program runs on, or null if it is neither.
const struct machine *machine_native(void);
