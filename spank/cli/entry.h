// SPDX-License-Identifier: GPL-2.0-or-later
// One group of like crashes, told in full.
#pragma once

#include "spank/record/group.h"

// Prints it to stdout under `heading`. `verbose` adds every frame, modules and the environment.
void entry_print(const char *heading, const struct crash_group *group, bool verbose);
