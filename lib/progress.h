// SPDX-License-Identifier: GPL-2.0-or-later
// One line on a terminal that says how far long work has come. Elsewhere, nothing.
#pragma once

#include <stdint.h>

// Cheap enough to call for every record. With `total` 0 only the task is named.
void progress_show(const char *task, uint64_t done, uint64_t total);

// Call before printing anything else.
void progress_clear(void);
