// SPDX-License-Identifier: GPL-2.0-or-later
// Tells like crashes from unlike ones before any is analysed, and so without opening a file.
#pragma once

#include "spank/watcher/crash.h"

struct fingerprint {
    uint64_t site;  // the program, the signal, the faulty instruction and glibc's message
    uint64_t whole; // all that, the rank, and the addresses of code on the stack
};

// Neither hash depends on where the program was loaded. Sorts the crash's mappings.
struct fingerprint fingerprint_take(struct crash *crash, const struct crash_files *files);
