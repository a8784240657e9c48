// SPDX-License-Identifier: GPL-2.0-or-later
// The backtrace of a crash or a hang, taken inside the seal and read outside it.
#pragma once

#include <sys/types.h>

#include "lib/json.h"

// `thread` is traced and stopped. Without libdw nothing is saved.
void frames_save(int scratch, pid_t thread);

// An array, innermost first, of objects with "function", "module", "offset", "file" and "line".
json_object *frames_load(int scratch);
