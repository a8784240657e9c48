// SPDX-License-Identifier: GPL-2.0-or-later
// The part of `repair --rehearse` that follows the rules' repair. The real slurmctld says which
// records are at fault, and which treatment is enough for each.
#pragma once

#include "validator/rehearsal/trials.h"
#include "validator/repair/plan/context.h"

// Opens the repair's workspace, unless it is open.
typedef int workspace_opener(void *context, struct error *error);

// Returns 0 once a whole rehearsal of the result has passed, which is then in *passed. Always free
// that. Fails if no repair gets there.
int rehearsed_repair(struct repair *repair, struct trials *trials, workspace_opener *open_workspace,
                     void *context, struct check *passed, struct error *error);
