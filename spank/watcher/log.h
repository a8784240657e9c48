// SPDX-License-Identifier: GPL-2.0-or-later
// Lines for slurmd's log, passed through the plugin. Never waits, and stops after a few dozen.
#pragma once

#include "lib/macros.h"

void log_info(const char *format, ...) PRINTF_LIKE(1);
void log_debug(const char *format, ...) PRINTF_LIKE(1);
