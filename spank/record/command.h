// SPDX-License-Identifier: GPL-2.0-or-later
// Runs other programs, such as Slurm's commands, which can wait long for a busy controller.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/strbuf.h"

// Starts argv[0] from PATH with no stdin or stderr, and sets *output to a pipe from its stdout.
// Returns its pid, or -1 with errno set.
pid_t command_start(char *const *argv, int *output);

// Waits for a child and reaps it. Returns false, leaving it alone, if it has not ended in time.
bool command_wait(pid_t child, int64_t timeout_ms, int *status);

// Runs it to its end, and appends what it prints to `output`, which may be null.
// Kills it at the time-out. Returns 0 if it exited with 0, and otherwise -1.
int command_run(const char *const *argv, int timeout_ms, struct strbuf *output);

// The array in the type that exec and posix_spawn want. They do not change it.
static inline char *const *command_argv(const char *const *argv)
{
    return (union {
               const char *const *given;
               char *const *wanted;
           }){argv}
        .wanted;
}
