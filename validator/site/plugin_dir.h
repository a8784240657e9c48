// SPDX-License-Identifier: GPL-2.0-or-later
// The directories from which an installed Slurm loads its plugins. `directories` is a list with
// colons between them, as in PluginDir.
#pragma once

#include <stdbool.h>

#include "lib/error.h"

// The directories that belong to this slurmctld, which may be null. The default is compiled in, so
// it is inferred from the program's place. Null if none is found; else the caller frees it.
char *plugin_dir_default(const char *slurmctld);

// Fails unless the caller can list each directory.
int plugin_dir_verify(const char *directories, struct error *error);

// Whether Slurm would find a file for a name such as "sched/backfill". Nothing is loaded.
bool plugin_dir_has(const char *directories, const char *name);
