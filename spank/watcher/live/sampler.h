// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the stacks of running processes, in a child of the watcher. It needs no BPF.
#pragma once

#include "spank/watcher/live/sample.h"
#include "spank/watcher/live/survey.h"

// Each of these starts the child, whose output sampler_take() reads once it is complete.

// All processes of the job's steps on this node.
void sampler_start_job(struct helper *helper, const struct step_state *state);

// Those of the step that are not in `done`. With `adds_ended`, also those of the last survey that
// have ended since, which have no stack.
void sampler_start_step(struct helper *helper, const struct step_state *state, const pid_list *done,
                        bool adds_ended);

// The thread that had this fault.
void sampler_start_fault(struct helper *helper, const struct step_state *state,
                         const struct handled_fault *fault);

// Appends a note for each event, and frees the output.
void sampler_take(note_list *notes, struct helper *helper);
