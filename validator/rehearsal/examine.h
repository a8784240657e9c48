// SPDX-License-Identifier: GPL-2.0-or-later
// Examines a slurmctld that has crashed or hung inside the seal. Each `thread` is traced and
// stopped. Without libdw nothing is found.
#pragma once

#include "lib/json.h"
#include "validator/suspect/suspect.h"

// Both save the backtrace in scratch.
struct suspect examine_crash(int scratch, pid_t thread);
void examine_hang(int scratch, pid_t thread);

// That backtrace, for use outside the seal; see suspect/frames.h.
json_object *examine_load_frames(int scratch);
