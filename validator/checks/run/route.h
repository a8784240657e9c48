// SPDX-License-Identifier: GPL-2.0-or-later
// An upgrade that is too far for one step.
#pragma once

#include "validator/checks/check.h"

// Adds what only the releases on the way to the target would find in the state.
void check_route(struct check *check);
