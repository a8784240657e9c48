// SPDX-License-Identifier: GPL-2.0-or-later
// Tells what a repair does, for people and for programs.
#pragma once

#include "validator/repair/repair.h"

// Unless `in_full`, a long list of jobs is cut short.
int story_print_text(FILE *out, struct repair_session *session, bool in_full, struct error *error);
int story_print_json(FILE *out, struct repair_session *session, struct error *error);

// For both.

// Whether the repair was carried out, and not only planned.
static inline bool story_is_done(const struct repair_session *session)
{
    return session->request.output || session->request.in_place;
}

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
