// SPDX-License-Identifier: GPL-2.0-or-later
// What crashlog-watch knows of its step. The layers add crashes to it and the pipeline takes them.
#pragma once

#include "spank/protocol/channel.h"
#include "spank/protocol/options.h"
#include "spank/watcher/crash.h"
#include "spank/watcher/pid-list.h"

struct task {
    uint32_t pid, rank;
    bool is_captured; // a layer has seen its crash
};

// A failure or a stack that may turn out to be of no interest. Its files have not been opened.
struct note {
    struct crash *crash;
    struct crash_files files;
    int64_t missed_child_ns; // when a child last failed that has no note; or 0
};

typedef VECTOR(struct note) note_list;

#define STEP_RECENT_FAULTS 4

struct step_state {
    struct capture_options options;
    struct message_step description;
    struct account account;
    uint32_t layer; // enum event_layer: the one in use
    struct launch launch;
    char *output_path; // of the step's stderr if that is a file, or null
    struct crash_files files;
    VECTOR(struct task) tasks;
    VECTOR(struct crash *) pending; // captured, and in no batch yet
    uint32_t omitted;               // crashes that met a cap, since the last batch
    uint64_t oom_kills;             // that crashes account for
    uint32_t memory_measurements;
    note_list failures, stacks; // the oldest first
    struct handled_fault faults[STEP_RECENT_FAULTS];
    pid_list hung_pids;       // their crashes were recorded while they lived
    uint64_t endings;         // grows when Slurm sends SIGTERM or SIGKILL
    bool is_ending;           // Slurm has told the processes to end, so that none fails any more
    bool is_in_job_namespace; // a user or pid namespace, which slurmd is not in
    bool layer_sees_tasks;    // so their exit statuses add nothing
};

// The task with this pid, or null.
struct task *step_state_find_task(const struct step_state *state, uint32_t pid);

// The pending crash of a process that has not ended yet, or null.
struct crash *step_state_find_dying(const struct step_state *state, uint32_t pid);

// Takes over a crash.
void step_state_add(struct step_state *state, struct crash *crash);

// Takes over a note.
void step_state_add_note(struct step_state *state, struct note note);

// Whether the site wants these kinds of record, and this step can have them.
bool step_state_wants_failures(const struct step_state *state);
bool step_state_wants_stacks(const struct step_state *state);

void note_free(struct note *note);

// Adds the crash of a process of which little more than the wait status is known, if it is one.
// `executable` and `directory` may be null.
struct ending {
    uint32_t layer;
    uint32_t pid, parent_pid, task_pid;
    int wait_status;
    const char *executable, *directory;
};
void step_state_add_ending(struct step_state *state, const struct ending *ending);
