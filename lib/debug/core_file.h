// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the headers of a core file, which may hold anything.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct core_file {
    uint64_t whole_size; // according to its headers; never less than is there to be read
    int64_t pid;         // in the process's own namespace, or -1 if the file ends too soon to say
};

// Returns false if the file is not the start of a 64-bit core.
bool core_file_read(struct core_file *core, int fd);

// The room that a note's name or contents take.
static inline uint64_t core_file_padded(uint32_t length)
{
    return (length + UINT64_C(3)) & ~UINT64_C(3);
}
