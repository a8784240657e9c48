// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for stack_trace.c in a build without libdw.
#include "lib/debug/stack_trace.h"

#define NO_LIBDW "this build cannot read stacks, because it was made without elfutils' libdw"

int stack_trace_of_thread(struct stack_trace *trace, pid_t thread, struct error *error)
{
    (void)trace;
    (void)thread;
    return error_set(error, NO_LIBDW);
}

int stack_trace_of_core(struct stack_trace *trace, const struct loaded_core *core,
                        struct error *error)
{
    (void)trace;
    (void)core;
    return error_set(error, NO_LIBDW);
}
