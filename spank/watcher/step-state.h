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

struct watch {
    struct capture_options options;
    struct message_step description;
    struct account account;
    struct launch launch;
    struct pins pins;
    VECTOR(struct task) tasks;
    VECTOR(struct crash *) pending; // captured, and in no batch yet
    uint32_t omitted;               // crashes that met a cap, since the last batch
    uint64_t oom_kills;             // that crashes account for
    bool layer_sees_tasks;          // so their exit statuses add nothing
};

// A source of crashes beyond the tasks' exit statuses.
struct layer {
    // Prepares the node, for slurmd.
    int (*prepare)(const struct capture_options *options, struct error *error);
    // Starts to watch the step. Returns a descriptor to poll, or -1.
    int (*open)(struct watch *watch, struct error *error);
    // Adds the new crashes, and notes which processes have ended.
    void (*drain)(struct watch *watch);
    void (*close)(void);
};

extern const struct layer bpf_layer, connector_layer;

// The task with this pid, or null.
struct task *watch_find_task(const struct watch *watch, uint32_t pid);

// The pending crash of a process that has not ended yet, or null.
struct crash *watch_find_dying(const struct watch *watch, uint32_t pid);

// Takes over a crash.
void watch_add(struct watch *watch, struct crash *crash);

// Adds the crash of a process of which little more than the wait status is known, if it is one.
// `executable` and `directory` may be null.
struct ending {
    uint32_t layer;
    uint32_t pid, parent_pid, task_pid;
    int wait_status;
    const char *executable, *directory;
};
void watch_add_ending(struct watch *watch, const struct ending *ending);

// The exit-status layer.
void watch_task_ended(struct watch *watch, const struct message_task *ended);
