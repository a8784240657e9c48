// SPDX-License-Identifier: GPL-2.0-or-later
// The release of the Slurm that has loaded the plugin.
#pragma once

#include <stdbool.h>

// Whether it is older than 20.11, which gave the special steps their present numbers.
bool releases_has_old_step_ids(void);
