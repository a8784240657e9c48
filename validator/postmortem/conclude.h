// SPDX-License-Identifier: GPL-2.0-or-later
// Joins what the core and the log show with the findings and the rehearsal.
#pragma once

#include "validator/checks/check.h"

// Sets the explanation, the outlook and the next command in check->crash. `program` is the user's
// --slurmctld, or null.
void conclude(struct check *check, const char *program);
