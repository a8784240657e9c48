// SPDX-License-Identifier: GPL-2.0-or-later
// Describes what a repair does, for people and for programs.
#pragma once

#include "validator/repair/repair.h"

// Unless `in_full`, a long list of jobs is cut short.
int summary_print_text(FILE *out, struct repair_session *session, bool in_full,
                       struct error *error);
int summary_print_json(FILE *out, struct repair_session *session, struct error *error);

// The part of summary_print_text() that lists the jobs which the repair changes.
int summary_print_jobs(FILE *out, struct repair *repair, bool in_full, struct error *error);

// How many jobs one list names, unless all are asked for.
enum {
    SUMMARY_MOST_SHOWN = 50
};

// For both text and JSON.

// Whether the repair was carried out, and not only planned.
static inline bool summary_is_done(const struct repair_session *session)
{
    return session->request.output || session->request.in_place;
}

struct action_words {
    enum job_action action;
    const char *name; // in JSON
    const char *sentence;
};

// Ended by an entry with no action.
extern const struct action_words summary_actions[];

// The source that the job took its record or a part of it from, or null.
const struct source *summary_source(const struct repair *repair, const struct planned_job *change);

// Whether slurmctld will kill the job's processes when its nodes register.
bool summary_kills_work(const struct job *before, const struct planned_job *change);

// Whether the job is held by the repair, and still there to be released.
bool summary_holds(const struct planned_job *change);

// The jobs whose record is gone, though the repair did not drop it; sorted.
void summary_lost_jobs(const struct plan *plan, job_ids *ids);
