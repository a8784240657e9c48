// SPDX-License-Identifier: GPL-2.0-or-later
// What libFuzzer calls, and what the targets share.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Tries one input, and returns 0. A broken promise is an abort().
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

// Puts the bytes in a file in memory, and returns its path. There is one such file.
static inline const char *fuzz_file(const uint8_t *bytes, size_t length)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd = memfd_create("input", MFD_CLOEXEC));
    require(ftruncate(fd, 0) == 0 && pwrite(fd, bytes, length, 0) == (ssize_t)length);
    return path;
}
