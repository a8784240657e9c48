// SPDX-License-Identifier: GPL-2.0-or-later
// A loop whose turns overlap, for calls that mostly wait.
#pragma once

#include <stddef.h>

typedef void parallel_body(size_t index, void *context);

// Calls `body` for each index below `count`, on at most `threads` threads, each of which takes
// `batch` indexes at a time. If no thread can be started, the caller does all the work.
void parallel_for(size_t count, size_t batch, size_t threads, parallel_body *body, void *context);
