// SPDX-License-Identifier: GPL-2.0-or-later
// The rank that a launcher gave a process, which it tells through the environment.
#pragma once

#include <stddef.h>
#include <stdint.h>

// `environment` is laid out as /proc/PID/environ is, and may be cut short. Returns EVENT_NONE if
// no launcher has left a rank there.
uint32_t rank_from_launcher(const char *environment, size_t length);
