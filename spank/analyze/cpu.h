// SPDX-License-Identifier: GPL-2.0-or-later
// This host's processor.
#pragma once

#include <stdio.h>

// The model that /proc/cpuinfo's text gives, for the caller to free, or null.
char *cpu_model(FILE *cpuinfo);
