// SPDX-License-Identifier: GPL-2.0-or-later
// The plugin's line in the site's plugstack.conf, found as Slurm finds it.
#pragma once

#include "spank/cli/site/slurmd.h"
#include "spank/record/record.h"

#define PLUGIN_FILE "crashlog.so"

struct plugstack {
    struct slurmd slurmd;
    char *slurm_conf;       // null if there is none
    char *path;             // of plugstack.conf, whether or not it exists
    char *plugin_directory; // slurm.conf's PluginDir, or null
    char *plugin;           // as the line names it; null if no line does
    bool required;
    struct record_strings words;
};

// Takes slurm.conf from SLURM_CONF, the running slurmd or the usual places, in that order.
// A file that is missing or unreadable counts as empty.
struct plugstack plugstack_find(void);
void plugstack_free(struct plugstack *plugstack);
