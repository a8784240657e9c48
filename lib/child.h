// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a program or a function in a child process, under a time limit.
//
// The child leads a process group of its own, which is killed when the child ends or its time is
// up. The child is also killed if the thread that started it ends, unless it has changed its user.
// A process that waits for a hung file system may not die when it is killed, so nothing here waits
// for that, and by default the child holds neither our stdout nor our stderr.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/error.h"
#include "lib/strbuf.h"

// Where the child's stdout or stderr goes.
enum child_route {
    CHILD_DISCARD,
    CHILD_CAPTURE,
    CHILD_INHERIT,
};

// Give `function`, `argv`, or both: then the function prepares the process for the program.
struct child_plan {
    const char *name; // for messages; argv[0] if null
    // Returns a result of 0 or more, or -1 with *error set. Both reach the parent.
    int (*function)(void *context, struct error *error);
    void *context;
    size_t context_size;     // if not 0, *context is copied back once the function has succeeded
    const char *const *argv; // ends with null; found in PATH; its stdin is /dev/null
    enum child_route out, err;
    size_t most_output; // of each stream, which is closed if there is more; 0 for no limit
    int64_t timeout_ms; // 0 or less for no limit
};

struct child_stream {
    int fd; // to poll, or for the caller to take over; -1 once the text is complete
    size_t most;
    struct strbuf text;
};

struct child {
    pid_t pid;
    int64_t deadline; // by timestamp_monotonic_ms()
    struct child_stream out, err;
    bool is_late; // it was killed at its deadline
    bool is_gone; // it has ended, and wait_status says how
    int wait_status;
    struct child_plan plan;
    struct child_answer *answer;
};

#define CHILD_INIT ((struct child){.out.fd = -1, .err.fd = -1})
#define AUTO_CHILD AUTO(child_free)

// Free *child even on failure. That the program cannot be run is told by child_wait().
int child_start(struct child *child, const struct child_plan *plan, struct error *error);

// Never blocks: reads what the child has written, and kills it if its time is up. Returns is_gone.
bool child_poll(struct child *child);

// Waits until the child ends or its time is up. Returns the program's exit status or the function's
// result. Returns -1 if there is none; after a time-out, errnum is ETIMEDOUT. What it wrote is in
// its streams in every case.
int child_wait(struct child *child, struct error *error);

// child_start(), then child_wait().
int child_run(struct child *child, const struct child_plan *plan, struct error *error);

// Kills the child if it is still running.
void child_free(struct child *child);

// Runs a program, and appends its stdout to `output`, which may be null. Returns 0 if it exited
// with 0, and otherwise -1.
int child_run_program(const char *const *argv, int64_t timeout_ms, struct strbuf *output);

// Never blocks. Returns whether it read anything, or the end.
bool child_stream_read(struct child_stream *stream);

// The array in the type that the exec functions want. They do not change it.
static inline char *const *child_argv(const char *const *argv)
{
    return (union {
               const char *const *given;
               char *const *wanted;
           }){argv}
        .wanted;
}
