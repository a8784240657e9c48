// SPDX-License-Identifier: GPL-2.0-or-later
// Child processes under a time limit. Nothing here waits for one: it may be stuck in the kernel.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/child.h"

struct account {
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    size_t group_count;
};

// Held open from the step's start, so that an upgrade or removal does not reach a running step.
struct program {
    const char *name;
    int fd; // -1 if it is not installed
};

struct helper_plan {
    const struct program *program;
    const char *const *arguments;  // after the name; ends with null; may be null
    const struct account *account; // null for root
    int input, analyses;           // become stdin and BATCH_ANALYSES_FD; or -1
    const int *inherited;          // stay open under their own numbers
    size_t inherited_count;
    int slot; // closed once the helper has really gone; or -1
    uint64_t seconds;
    size_t most_output;
};

// The output of a helper.
struct helper {
    struct child_stream output;
    int64_t deadline; // after which nothing more is read
};

#define HELPER_IDLE ((struct helper){.output.fd = -1})

// Opens a program in the directory of the running one.
struct program helper_find(const char *name);

// Starts a program, and takes over plan->slot. On failure, logs why and leaves the output complete.
void helper_start(struct helper *helper, const struct helper_plan *plan);

// Reads what there is. Returns true once the helper has closed stdout or run out of time or room.
bool helper_collect(struct helper *helper);

// Calls a function in a child that is killed after `seconds`. On failure, logs why. Its stdout goes
// to `helper`, which may be null.
void helper_call(struct helper *helper, const char *name,
                 int (*function)(void *context, struct error *error), void *context,
                 uint64_t seconds);

// In a child that may get stuck: gives up the watcher's descriptors and its priority.
void helper_leave_watcher(void);

// In a child: becomes the user for good, or exits.
void helper_become(const struct account *account);

// Reaps the children that have ended, logs what they wrote to stderr, and kills those past their
// time. Returns how many are left.
size_t helper_reap(void);

// Closes every descriptor from `first` on.
void helper_close_from(int first);
