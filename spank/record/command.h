// SPDX-License-Identifier: GPL-2.0-or-later
// Runs one of Slurm's commands, which can wait long for a busy controller.
#pragma once

#include "lib/strbuf.h"

// Runs argv[0] from PATH with no stdin or stderr, and appends what it prints to `output`, which may
// be null. Kills it at the time-out. Returns 0 if it exited with 0, and otherwise -1.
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
