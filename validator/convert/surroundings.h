// SPDX-License-Identifier: GPL-2.0-or-later
// The files that name no release, and the daemons around slurmctld: what the target needs of each.
#pragma once

#include "validator/convert/steps.h"
#include "validator/repair/plan/context.h"

// `passage->from` is the release of the state as a whole.
int convert_surroundings(struct repair *repair, const struct passage *passage, struct error *error);
