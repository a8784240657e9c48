// SPDX-License-Identifier: GPL-2.0-or-later
// One repair from start to end: it works out a plan in a private directory, checks the result
// there, and only then writes it to a copy or to the state itself.
#pragma once

#include "validator/rehearsal/options.h"
#include "validator/repair/commit/in_place.h"
#include "validator/repair/commit/output.h"

// From the command line. With neither `output` nor `in_place`, only the plan is made.
struct repair_request {
    struct subject_request subject;
    const char *output;
    const char *lost_found;
    const char *backup_dir;
    bool in_place;
    bool controllers_stopped;
    job_selection jobs_to_drop;
    path_list other_copies;
    const char *snapshot; // to restore, if not the latest
    unsigned next_job_id; // after a restore; 0 to work it out
    bool rehearses;
    struct rehearsal_options rehearsal;
};

struct repair_session;

// What is done to the state.
struct operation {
    const char *verb;
    const char *noun;
    const char *done;           // heads the summary
    const char *before_release; // what to do before held jobs are released, or null
    // Fills in session->repair: the workspace, the plan and the check of the result. It is
    // null for an operation that does not go through repair_run().
    int (*plan)(struct repair_session *session, struct error *error);
};

extern const struct operation operation_repair;

struct repair_session {
    const struct operation *operation;
    struct repair_request request; // the caller's to fill in
    struct subject subject;
    struct output output;
    struct in_place place;
    struct repair repair;
    struct check rehearsed; // the rehearsal that passed, until it joins the check of the result

    // For the caller to print, whether or not the repair succeeds.
    VECTOR(char *) warnings;

    // After success. Each path is null if nothing was written there.
    struct subject result_subject; // borrows from `subject`
    char *backup;
    char *lost_found;
};

#define REPAIR_SESSION_INIT(what)                     \
    ((struct repair_session){.operation = (what),     \
                             .subject = SUBJECT_INIT, \
                             .output = OUTPUT_INIT,   \
                             .place = IN_PLACE_INIT,  \
                             .repair = REPAIR_INIT})

// For an operation's plan. It does nothing if the workspace is open.
int repair_open_workspace(struct repair_session *session, struct error *error);

// On success, session->repair has the plan, and the check of the result. On failure,
// in_place_advice() says whether the state has changed.
int repair_run(struct repair_session *session, struct error *error);

void repair_session_free(struct repair_session *session);
