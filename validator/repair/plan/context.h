// SPDX-License-Identifier: GPL-2.0-or-later
// What the stages of one repair share.
#pragma once

#include "validator/checks/check.h"
#include "validator/repair/plan/plan.h"
#include "validator/repair/plan/sources.h"
#include "validator/repair/plan/workspace.h"
#include "validator/state/job_selection.h"

// The rung of job_ladder.h with which slurmctld passed a rehearsal.
struct cure {
    uint32_t job_id;
    unsigned rung;
};

struct repair {
    const struct subject *subject;
    job_selection jobs_to_drop;
    VECTOR(struct cure) cures; // for the next round over the jobs
    path_list other_copies;

    struct check check; // of the state as the repair has left it so far
    bool has_work;
    bool changes_jobs; // whether the work is in job_state or the job directories too
    struct workspace workspace;
    struct plan plan;
    source_list job_sources;
    int64_t saved; // the time of the repaired job_state, and so of all that repair does to jobs
    job_ids directories; // sorted; empty if the state came without any
    char *any_partition; // one that a job may be put in; or null
};

#define REPAIR_INIT ((struct repair){.workspace = WORKSPACE_INIT, .plan = PLAN_INIT})

void repair_free(struct repair *repair);

// `start` is all that a job_state of the result's release has before its records.
int repair_begin_journal(struct repair *repair, const struct strbuf *start, struct error *error);

// Whether repair acts on a finding. It does if the catalog gives it a treatment.
bool repair_treats(const struct finding *finding);

// The state file that a finding is about, or null.
const struct state_kind *repair_file_of(const struct repair *repair, const struct finding *finding);
