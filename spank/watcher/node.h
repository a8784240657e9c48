// SPDX-License-Identifier: GPL-2.0-or-later
// A watcher's view of its node.
#pragma once

#include <sys/types.h>

#include "spank/protocol/node-facts.h"

// The directory of the commands that were installed with this slurmd or slurmstepd, or null.
char *node_find_slurm_commands(pid_t daemon);

// For slurmd's watcher, once it has chosen the layer.
void node_begin(const struct capture_options *options, uint32_t layer);

// For a step's. If slurmd has not run this plugin, the step's own view stands in.
struct node_facts node_facts_for_step(const struct capture_options *options);

// Whether Slurm has put this process into a user or pid namespace of the job's.
bool node_is_left_behind(const struct node_facts *facts);

// Says in the log and in the facts that a step has a lesser layer than the node.
void node_note_lesser_layer(const struct capture_options *options, uint32_t job_id, uint32_t layer,
                            const char *reason);
