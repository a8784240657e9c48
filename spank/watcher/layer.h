// SPDX-License-Identifier: GPL-2.0-or-later
// What the watcher asks of a source of crashes. spank/layers/ holds the three that there are.
#pragma once

#include "spank/watcher/step-state.h"

// A source of crashes beyond the tasks' exit statuses.
struct layer {
    // Prepares the node, for slurmd.
    int (*prepare)(const struct capture_options *options, struct error *error);
    // Starts to follow the step. Returns a descriptor to poll, or -1.
    int (*open)(struct step_state *state, struct error *error);
    // Adds the new crashes, and notes which processes have ended.
    void (*drain)(struct step_state *state);
    void (*close)(void);
};

extern const struct layer bpf_layer, connector_layer;

// The exit layer needs nothing but what the plugin says, and catches the tasks that the others
// miss.
void exit_layer_task_ended(struct step_state *state, const struct message_task *ended);
