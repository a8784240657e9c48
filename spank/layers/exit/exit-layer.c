// SPDX-License-Identifier: GPL-2.0-or-later
// The exit layer: crashes of tasks, known only by the wait status that slurmstepd gets.
#include "spank/watcher/layer.h"

void exit_layer_task_ended(struct step_state *state, const struct message_task *ended)
{
    struct task *task = step_state_find_task(state, ended->pid);
    if (!task || task->is_captured || state->layer_sees_tasks)
        return;
    task->is_captured = true;
    task->rank = ended->rank;
    step_state_add_ending(state,
                          &(struct ending){.layer = EVENT_LAYER_EXIT,
                                           .pid = ended->pid,
                                           .parent_pid = state->description.stepd_pid,
                                           .task_pid = ended->pid,
                                           .wait_status = ended->wait_status,
                                           .executable = strbuf_text(&state->launch.arguments)});
}
