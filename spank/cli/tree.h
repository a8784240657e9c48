// SPDX-License-Identifier: GPL-2.0-or-later
// The stacks of several groups drawn as one tree, from the outermost frame in.
#pragma once

#include <stdio.h>

#include "spank/record/group.h"

// Prints nothing unless at least two of the groups have frames, or one of stacks has.
void tree_print(FILE *out, const struct crash_group *groups, size_t count);
