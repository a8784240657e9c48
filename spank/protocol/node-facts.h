// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmd's own watcher learns of the node, and leaves in run_dir for the steps and for
// `doctor`.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spank/protocol/options.h"

struct node_facts {
    char cluster[sizeof((struct event_step *)0)->cluster];
    uint64_t pid_namespace, user_namespace; // slurmd's
    uint32_t layer;                         // enum event_layer: the one that slurmd chose
    // The steps that got a lesser one since then, and the latest of them.
    uint32_t lesser_steps;
    uint32_t lesser_job_id;
    uint32_t lesser_layer;
    int64_t lesser_time;
    char lesser_reason[256];
};

// Each cluster that has a slurmd on the host has its own file, which `slurm_conf` chooses.
bool node_facts_read(struct node_facts *facts, const struct capture_options *options,
                     const char *slurm_conf);
void node_facts_write(const struct node_facts *facts, const struct capture_options *options,
                      const char *slurm_conf);
