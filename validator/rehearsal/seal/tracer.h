// SPDX-License-Identifier: GPL-2.0-or-later
// Starts programs in the seal, confined and traced, and serves them while it waits: it judges their
// calls, counts their memory, and ends one that crashes before the kernel would dump its core.
#pragma once

#include "validator/rehearsal/seal/calls.h"

struct tracer_command {
    const char *const *arguments; // the first is the program's path
    char *const *environment;
    const char *directory;
    bool as_root;
    int output; // for both stdout and stderr
};

struct tracer_process {
    pid_t pid; // 0 before it starts and after it ends
    int status;
};

// Called while the thread that got a fatal signal is still as it was.
typedef void tracer_crash_handler(pid_t process, pid_t thread, int signal, void *context);

struct tracer {
    struct calls calls;
    uint64_t memory_limit; // of the processes and scratch together
    tracer_crash_handler *on_crash;
    void *context;

    uint64_t peak_memory;
    int64_t next_count;
    VECTOR(struct tracer_process *) processes;
};

// *process must last until it has ended. A program that cannot be run says so on its output, and
// exits with status 127. Fails if it cannot be confined.
int tracer_start(struct tracer *tracer, struct tracer_process *process,
                 const struct tracer_command *command, struct error *error);

enum tracer_result {
    TRACER_DONE,
    TRACER_OUT_OF_TIME,
    TRACER_OUT_OF_MEMORY,
};

// Asked after each event, and a hundred times a second.
typedef bool tracer_condition(void *context);

enum tracer_result tracer_wait(struct tracer *tracer, int64_t deadline, tracer_condition *is_met,
                               void *context);
enum tracer_result tracer_wait_for_end(struct tracer *tracer, int64_t deadline,
                                       struct tracer_process *process);

// Stops a thread for good, so that it can be examined. False if it does not stop at once, as when
// it waits for a hung file system.
bool tracer_freeze(pid_t thread);

// Kills every process in the seal but one. False if they are not all gone by the deadline.
bool tracer_kill_all(struct tracer *tracer, pid_t spared, int64_t deadline);
