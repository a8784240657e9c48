// SPDX-License-Identifier: GPL-2.0-or-later
// Which release of Slurm a plugin was built for, and which is installed.
#pragma once

#include <stdbool.h>

#include "lib/error.h"

struct slurm_release {
    unsigned year;
    unsigned month;
};

// Reads the plugin's `plugin_version` from its file. Loading it would need Slurm's own symbols.
int release_of_plugin(const char *path, struct slurm_release *release, struct error *error);

// Whether crashlog.so serves this release besides the one that it was built with.
bool release_is_known_to(const char *path, struct slurm_release release);

// For a node where none is running: asks the slurmd on PATH, or else in the usual places.
int release_of_slurmd(struct slurm_release *release, struct error *error);
