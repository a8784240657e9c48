// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the crashed thread and the process's image from a core, which may hold anything.
#pragma once

#include "lib/debug/machine.h"
#include "lib/vector.h"

struct core_thread {
    uint32_t tid;
    struct thread_state state;
};

struct loaded_core {
    struct process_image image; // with our own root
    struct thread_state thread; // the one that crashed
    uint64_t thread_pointer;    // of that thread, or 0
    uint32_t pid, tid;          // in the process's own namespace
    bool is_sent;               // a process sent the signal
    uint32_t sender_pid, sender_uid;
    uint64_t stack_start;           // near the high end of the main thread's stack, or 0
    struct process_file executable; // its path is empty if the core does not name it
    VECTOR(struct core_thread) other_threads;

    // What the core has of memory that was not writable. That is the first page of each program and
    // library, by which a build can be known.
    VECTOR(struct memory_piece) constants;

    // What the image points into.
    VECTOR(struct mapping) mappings;
    VECTOR(struct memory_piece) memory;
    void *bytes;
    size_t size;
};

// Reads the core behind a descriptor, which may have O_PATH. Returns false if it has no registers
// of this machine. *core must start as all zeroes, and be freed either way.
bool core_load(struct loaded_core *core, int found, const struct machine *machine);

// The same for a core that is in memory, which must outlive *core.
bool core_load_bytes(struct loaded_core *core, struct byte_span file,
                     const struct machine *machine);

void core_load_free(struct loaded_core *core);
