// SPDX-License-Identifier: GPL-2.0-or-later
// Chooses the one process whose failure explains why the step failed on this node. Healthy jobs are
// full of processes that exit with an error, so nothing is recorded until a task or a rank fails.
#pragma once

#include "spank/watcher/notes/queue.h"

// All zeroes is a step that has not failed.
struct failure {
    struct message_task task; // the first to fail; its pid is 0 until then
    bool is_decided;
};

void failure_task_ended(struct failure *failure, struct step_state *state,
                        const struct message_task *task);

// Call it whenever notes may have come. A step that has had a crash needs no other explanation.
void failure_advance(struct failure *failure, struct note_queue *queue,
                     const struct pipeline *crashes);
