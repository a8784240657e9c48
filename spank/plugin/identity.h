// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmstepd knows of its step, gathered through SPANK.
#pragma once

#include <slurm/spank.h>

#include "spank/protocol/channel.h"

// Fills in everything but the report and the cores to keep, which are the user's choice.
void identity_describe_step(spank_t spank, struct message_step *description);

// The task that the current callback is about.
struct message_task identity_describe_task(spank_t spank);

// A variable of the job's environment, or null. Valid until the callback returns.
const char *identity_getenv(spank_t spank, const char *name);
