// SPDX-License-Identifier: GPL-2.0-or-later
// What crashlog-watch knows of its step. The layers add crashes to it and the pipeline takes them.
#pragma once

#include "spank/protocol/channel.h"
#include "spank/protocol/options.h"
#include "spank/watcher/crash.h"

struct task {
    uint32_t pid, rank;
    bool is_captured; // a layer has seen its crash
};

struct step_state {
    struct capture_options options;
    struct message_step description;
    struct account account;
    struct launch launch;
    struct crash_files files;
    VECTOR(struct task) tasks;
    VECTOR(struct crash *) pending; // captured, and in no batch yet
    uint32_t omitted;               // crashes that met a cap, since the last batch
    uint64_t oom_kills;             // that crashes account for
    uint32_t memory_measurements;
    bool layer_sees_tasks; // so their exit statuses add nothing
};

// The task with this pid, or null.
struct task *step_state_find_task(const struct step_state *state, uint32_t pid);

// The pending crash of a process that has not ended yet, or null.
struct crash *step_state_find_dying(const struct step_state *state, uint32_t pid);

// Takes over a crash.
void step_state_add(struct step_state *state, struct crash *crash);

// Adds the crash of a process of which little more than the wait status is known, if it is one.
// `executable` and `directory` may be null.
struct ending {
    uint32_t layer;
    uint32_t pid, parent_pid, task_pid;
    int wait_status;
    const char *executable, *directory;
};
void step_state_add_ending(struct step_state *state, const struct ending *ending);
