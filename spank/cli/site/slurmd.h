// SPDX-License-Identifier: GPL-2.0-or-later
// The slurmd that is running on this node. The one on PATH may be another installation's, and a
// health check or a timer is not told which slurm.conf is in use.
#pragma once

// All null if no slurmd runs, or if the caller may not look into it.
struct slurmd {
    char *slurm_conf;       // null if it is left to a default that is not known
    char *plugin_directory; // where it loaded its own plugins from
    char *loaded_plugin;    // a way to open one of those, even if it has since been replaced
};

// Only reads /proc: nothing is run.
struct slurmd slurmd_find(void);
void slurmd_free(struct slurmd *slurmd);
