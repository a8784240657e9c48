// SPDX-License-Identifier: GPL-2.0-or-later
// What becomes of the system calls that stop for the tracer.
//
//   A write    fails if it would fail on the host. Otherwise it goes to a copy in scratch.
//   A connect  to a socket file of the host fails, unless that socket only looks up users.
//   An exec    by the daemon ends the process with status 0, unless it is of the daemon itself, or
//              is the shell of a script's system() or popen(). What that shell starts does run.
#pragma once

#include <sys/stat.h>

#include "validator/rehearsal/seal/mounts.h"

enum {
    CALLS_OBSTACLE_SIZE = 256
};

struct calls {
    struct mounts *mounts;
    // The daemon's program is this file, or one with this word in its name that a wrapper starts.
    struct stat daemon_file;
    const char *daemon_name;
    pid_t daemon; // the first process that runs it, or 0

    // The latest thing that the seal refused the daemon's main thread or a script, and that the
    // host might have allowed, as a phrase; or "". A connection to `optional_port` is none.
    char obstacle[CALLS_OBSTACLE_SIZE];
    uint16_t optional_port;
};

// Decides on the call at which `thread` has stopped. False if it must not go on.
bool calls_judge(struct calls *calls, pid_t thread);

bool calls_runs_daemon(const struct calls *calls, pid_t thread);
