// SPDX-License-Identifier: GPL-2.0-or-later
// Ids of processes or threads.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/vector.h"

typedef VECTOR(uint32_t) pid_list;

static inline bool pid_list_has(const pid_list *list, uint32_t pid)
{
    VECTOR_FOREACH(item, list)
        if (*item == pid)
            return true;
    return false;
}
