// SPDX-License-Identifier: GPL-2.0-or-later
// The processes of a step, and how long each has been busy or idle. A child of the watcher brings
// this up to date now and then, in a file in run_dir, where the job's other steps can find it too.
#pragma once

#include "spank/watcher/live/activity.h"
#include "spank/watcher/step-state.h"

struct survey_head {
    uint32_t magic; // an upgrade may change the layout while steps run
    uint32_t step_id, uid, stepd_pid;
};

struct survey {
    struct survey_head head;
    VECTOR(struct process_activity) processes; // by pid
};

typedef VECTOR(struct survey) survey_list;

// When the next survey is due. All zeroes is before survey_begin().
struct survey_schedule {
    int64_t began_ms, due_ms;
};

// These are for the watcher, and never wait.
void survey_begin(struct survey_schedule *schedule, const struct step_state *state);
void survey_if_due(struct survey_schedule *schedule, struct step_state *state);
void survey_end(const struct survey_schedule *schedule, const struct step_state *state);

// The latest survey of the step, which may be empty.
struct survey survey_load(const struct step_state *state);

// Those of all steps of its job that are running on this node.
survey_list survey_load_job(const struct step_state *state);

// Looks at the processes as they are now. Only for a child of the watcher.
void survey_update(struct survey *survey);

// The process with this pid, or null.
const struct process_activity *survey_find(const struct survey *survey, uint32_t pid);

void survey_free(struct survey *survey);
