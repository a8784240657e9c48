// SPDX-License-Identifier: GPL-2.0-or-later
// Looks for a process's core among the files that core_pattern could have named.
#pragma once

#include <sys/stat.h>

#include "lib/debug/core_file.h"

struct core_wanted {
    const char *name; // from core_pattern_expand, relative to the directory searched
    int64_t pid;      // in the process's own namespace
    int64_t time;     // of the crash, in seconds
};

// From the worst to the best.
enum core_match {
    MATCH_NOTHING,
    MATCH_STALE,      // a file that was there before the crash
    MATCH_OTHER,      // a later file, or the core of a process that crashed at much the same time
    MATCH_UNREADABLE, // a file of the right age that the user may not open
    MATCH_LIKELY,     // of the right age, but too short to say whose it is
    MATCH_CERTAIN,
};

struct core_found {
    enum core_match match;
    int fd; // an O_PATH descriptor, or -1 for MATCH_NOTHING
    struct stat status;
    struct core_file file;
    // If nothing matched: 0, or the errno that says why the core could not have been made.
    int obstacle;
};

// Returns the best match below `directory`. The caller closes its descriptor.
struct core_found core_search(int directory, const struct core_wanted *wanted);
