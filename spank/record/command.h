// SPDX-License-Identifier: GPL-2.0-or-later
// Runs other programs, such as Slurm's commands, which can wait long for a busy controller.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/error.h"
#include "lib/strbuf.h"

// Starts argv[0] from PATH, and sets *output to a pipe from `stream`, its stdout or stderr. Its
// other two streams are /dev/null. Returns its pid, or -1 with errno set.
pid_t command_start(char *const *argv, int stream, int *output);

// Waits for a child and reaps it. Returns false, leaving it alone, if it has not ended in time.
bool command_wait(pid_t child, int64_t timeout_ms, int *status);

// Runs it to its end, and appends what it prints to `output`, which may be null.
// Kills it at the time-out. Returns 0 if it exited with 0, and otherwise -1.
int command_run(const char *const *argv, int timeout_ms, struct strbuf *output);

// The same, for what it writes to `stream`.
int command_run_hearing(const char *const *argv, int stream, int timeout_ms, struct strbuf *output);

// Calls a function in a child process, which is left behind if it has not returned in time.
int command_call(int (*function)(const void *context, struct error *error), const void *context,
                 int timeout_ms, struct error *error);

// The array in the type that exec and posix_spawn want. They do not change it.
static inline char *const *command_argv(const char *const *argv)
{
    return (union {
               const char *const *given;
               char *const *wanted;
           }){argv}
        .wanted;
}
