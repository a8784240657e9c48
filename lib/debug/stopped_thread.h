// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a thread that the caller has stopped with ptrace.
#pragma once

#include <sys/types.h>

#include "lib/debug/machine.h"
#include "lib/error.h"
#include "lib/vector.h"

struct stopped_thread {
    struct thread_state state;
    struct process_image image; // every mapping, and the innermost part of the thread's stack

    // What the image points into.
    VECTOR(struct mapping) mappings;
    struct memory_piece stack;
    char *maps_text, *stack_bytes;
};

#define STOPPED_THREAD_INIT ((struct stopped_thread){.image.root = PROCESS_NO_FILE})

// Free *stopped whether or not this fails.
int stopped_thread_read(struct stopped_thread *stopped, pid_t thread, struct error *error);

// The parts of that. For the mappings, the thread need not be stopped.
int stopped_thread_read_state(struct thread_state *state, pid_t thread, struct error *error);
int stopped_thread_read_mappings(struct stopped_thread *stopped, pid_t thread, struct error *error);

void stopped_thread_free(struct stopped_thread *stopped);
