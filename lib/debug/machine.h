// SPDX-License-Identifier: GPL-2.0-or-later
// What unwinding needs to know of a processor and of Linux's signal frames on it.
#pragma once

#include <stdbool.h>

#include "lib/debug/process_image.h"
#include "lib/debug/thread_state.h"

enum {
    MACHINE_CORE_REGISTERS = 33
};

struct machine {
    uint16_t elf_id;         // e_machine
    unsigned register_count; // of those in a struct thread_state
    unsigned sp, fp;         // DWARF's numbers for the stack and frame pointers
    int link;                // the register that a call puts its return address in, or -1
    uint32_t preserved;      // a bit for each register that a call leaves as it was
    uint64_t address_mask;   // leaves out a return address's signature

    // Reads the frame that the kernel made for a handler, given the stack pointer after the
    // handler's return. Sets the interrupted registers, and the signal only if the frame says that
    // it was a fault. Returns false if no frame is there.
    bool (*read_signal_frame)(const struct process_image *image, uint64_t sp,
                              struct thread_state *signal);

    // Sets the registers from those of a core's NT_PRSTATUS note.
    void (*take_core_registers)(struct thread_state *signal, const uint64_t *registers);
};

extern const struct machine machine_x86_64, machine_aarch64;

// The one that this program runs on, or null if it is neither.
const struct machine *machine_native(void);
