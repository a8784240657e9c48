// SPDX-License-Identifier: GPL-2.0-or-later
// Tells what a repair does, for people and for programs.
#pragma once

#include "validator/repair/repair.h"

struct story {
    struct repair *repair;
    const struct check *result; // of the repaired state
    int scripts;                // the directory that has the job directories which were set aside
    // Where things were written; each may be null.
    const char *output;
    const char *backup;
    const char *lost_found;
    const char *undo_command;
    bool is_done; // and not only planned
};

// Unless `in_full`, a long list of jobs is cut short.
int story_print_text(FILE *out, const struct story *story, bool in_full, struct error *error);
int story_print_json(FILE *out, const struct story *story, struct error *error);

// For both.

struct action_words {
    enum job_action action;
    const char *name; // in JSON
    const char *phrase;
};

// Ended by an entry with no action.
extern const struct action_words story_actions[];

// The source that the job took its record or a part of it from, or null.
const struct source *story_source(const struct repair *repair, const struct job_change *change);

// Whether slurmctld will kill the job's processes when its nodes register.
bool story_kills_work(const struct job *before, const struct job_change *change);

// Whether the job is held by the repair, and still there to be released.
bool story_holds(const struct job_change *change);

// The jobs whose record is gone, though the repair did not drop it; sorted.
void story_lost_jobs(const struct plan *plan, job_ids *ids);
