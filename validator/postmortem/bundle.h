// SPDX-License-Identifier: GPL-2.0-or-later
// One archive of a postmortem, for a support ticket.
#pragma once

#include "validator/checks/check.h"

// Fails if `path` exists.
int bundle_write(const char *path, const struct check *check, struct error *error);
