// SPDX-License-Identifier: GPL-2.0-or-later
// Attributes that release a local variable when its scope ends, so that functions can return early.
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(cleanup_free)
#define AUTO_CLOSE AUTO(cleanup_close)
#define AUTO_FCLOSE AUTO(cleanup_fclose)
#define AUTO_CLOSEDIR AUTO(cleanup_closedir)

// Yields the variable's value and leaves `empty` in it, to hand ownership on.
#define TAKE(variable, empty)                    \
    __extension__({                              \
        __typeof__(variable) taken = (variable); \
        (variable) = (empty);                    \
        taken;                                   \
    })

static inline void cleanup_free(void *pointer)
{
    free(*(void **)pointer);
}

// Keeps errno, which the caller of a failing function may be about to read.
static inline void cleanup_close(int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

static inline void cleanup_fclose(FILE **stream)
{
    if (*stream)
        fclose(*stream);
}

static inline void cleanup_closedir(DIR **directory)
{
    if (*directory)
        closedir(*directory);
}
