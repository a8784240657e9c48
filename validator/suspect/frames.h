// SPDX-License-Identifier: GPL-2.0-or-later
// A backtrace of slurmctld, in the form that reports show.
#pragma once

#include "lib/debug/stack_trace.h"
#include "lib/json.h"

// An array, innermost first, of objects with "function", "module", "offset", "file" and "line".
json_object *frames_json(const struct stack_trace *trace);

// Whether two of those, either of which may be null, show the same place in the same build.
bool frames_begin_alike(json_object *frames, json_object *others);
