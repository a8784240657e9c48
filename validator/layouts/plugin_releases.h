// SPDX-License-Identifier: GPL-2.0-or-later
// Which releases have the plugins that leave data in a job's record. A null name ends each table.
#pragma once

#include "validator/layouts/release.h"

struct removed_plugin {
    uint32_t id;
    const char *name;
    slurm_version unreadable_from;
};

extern const struct removed_plugin removed_select_plugins[];
extern const struct removed_plugin removed_switch_plugins[];
