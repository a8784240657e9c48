// SPDX-License-Identifier: GPL-2.0-or-later
// What the health check remembers between runs, in one small file that is also its lock.
#pragma once

#include <stdint.h>

#include "lib/error.h"
#include "validator/findings/catalog.h"

struct rehearsal_memory {
    uint64_t fingerprint; // of the configuration and the program, at the last attempt
    bool has_findings;
    int64_t failed; // when the last attempt did; 0 if it did not
};

// All zeroes is a check that has never had anything to say.
struct memory {
    enum verdict verdict;
    uint64_t fingerprint; // of the findings; see struct tally
    int64_t since;        // when the verdict became what it is
    int64_t spoke;
    bool snapshots_fail;
    bool last_save_fails;
    struct rehearsal_memory rehearsal;
};

enum memory_lock {
    MEMORY_LOCKED,
    MEMORY_BUSY,  // another run is under way
    MEMORY_STUCK, // none is, but the child of an earlier one has outlived its SIGKILL
};

// Opens the file, making it and its directory if need be. Returns the descriptor, or -1.
int memory_open(const char *path, struct error *error);

// The lock lasts until this process and the children that it starts have ended.
enum memory_lock memory_lock(int fd);

// A file that is empty or cannot be understood gives all zeroes.
struct memory memory_read(int fd);

int memory_write(int fd, const struct memory *memory, struct error *error);
