// SPDX-License-Identifier: GPL-2.0-or-later
// What can be said of a release that is provisional, or newer than this tool.
#pragma once

#include "validator/checks/check.h"

// Once all checks have run, takes back the findings that may not hold for such a release.
void check_limit_to_what_is_known(struct check *check);
