// SPDX-License-Identifier: GPL-2.0-or-later
// The stack of a crashed thread, with names and lines. This is all that most callers need of
// lib/debug. In a build without libdw, both functions fail and say so.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/debug/core_load.h"
#include "lib/error.h"
#include "lib/vector.h"

// Each text is null if it is not known.
struct stack_frame {
    char *function; // demangled
    char *module;   // the path of the executable or library
    char *file;
    int line; // or 0
    uint64_t address;
    uint64_t offset; // within the module, as addr2line takes it
    bool inlined;    // into the next frame
};

// A value that a function held, in a register or in its part of the stack. It may be a leftover.
struct stack_word {
    uint64_t value;
    uint32_t depth; // of the function: 0 is the innermost that is not the C library's
    bool is_in_register;
};

// Starts as all zeroes.
struct stack_trace {
    int signal; // that began the crash, even if a handler then raised another; 0 if there is none
    VECTOR(struct stack_frame) frames; // innermost first, without the frames of such a handler
    bool complete;                     // the last frame has no caller
    VECTOR(struct stack_word) words;   // of the innermost functions
};

// For a thread that the caller traces with ptrace, and that is stopped.
int stack_trace_of_thread(struct stack_trace *trace, pid_t thread, struct error *error);

// For the thread that crashed. The program and its libraries are read where the mappings name them.
int stack_trace_of_core(struct stack_trace *trace, const struct loaded_core *core,
                        struct error *error);

static inline void stack_trace_free(struct stack_trace *trace)
{
    VECTOR_FOREACH(frame, &trace->frames) {
        free(frame->function);
        free(frame->module);
        free(frame->file);
    }
    VECTOR_FREE(&trace->frames);
    VECTOR_FREE(&trace->words);
}
