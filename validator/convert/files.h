// SPDX-License-Identifier: GPL-2.0-or-later
// Converts the state files into the workspace, and writes the plan's entries for them.
#pragma once

#include "validator/convert/converter.h"
#include "validator/repair/plan/context.h"

// Every file that names its release, and is not of the target's. `passage->from` is set for each.
int convert_files(struct repair *repair, struct passage *passage, struct error *error);
