// SPDX-License-Identifier: GPL-2.0-or-later
// Decides what becomes of the stacks of processes that were told to end, and takes those that BPF
// could not. Only the controller knows whether the time was up, so it is asked.
#pragma once

#include "spank/watcher/live/procfs.h"
#include "spank/watcher/notes/queue.h"

enum stacks_stage {
    STACKS_IDLE,
    STACKS_ASKING,
    STACKS_GATHERING, // until no more come
    STACKS_SAMPLING,
};

struct stacks {
    enum stacks_stage stage;
    struct helper helper;
    uint64_t endings;  // that have been dealt with
    uint32_t occasion; // enum event_occasion
    bool has_batch_step;
    bool is_first_round; // on this occasion
    int64_t news_ms;     // when the last stack came
    note_list notes;
    pid_list done; // on this occasion
};

#define STACKS_INIT ((struct stacks){.helper = HELPER_IDLE})

// Starts on the answer to `slurm-crashlog stacks`.
void stacks_request(struct stacks *stacks, const struct step_state *state);

// Does what can be done now. Returns true if nothing is under way.
bool stacks_advance(struct stacks *stacks, struct note_queue *queue);
