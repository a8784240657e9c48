// SPDX-License-Identifier: GPL-2.0-or-later
// A repair: checks the state, treats what the findings name in a private stage, and checks again,
// until nothing is left that it can treat. It changes nothing outside the stage.
#pragma once

#include "validator/checks/check.h"
#include "validator/repair/plan.h"
#include "validator/repair/sources.h"
#include "validator/repair/stage.h"
#include "validator/state/job_selection.h"

struct repair {
    // Set by the caller.
    const struct subject *subject;
    job_selection jobs_to_drop;
    path_list other_copies;

    struct check check; // of the state as the repair has left it so far
    struct stage stage;
    struct plan plan;
    source_list job_sources;
    int64_t saved; // the time of the repaired job_state, and so of all that repair does to jobs
    job_ids directories; // sorted; empty if the state came without any
    char *any_partition; // one that a job may be put in; or null
};

#define REPAIR_INIT ((struct repair){.stage = STAGE_INIT, .plan = PLAN_INIT})

// Checks the subject. Returns whether there is anything to treat, or -1 if the check failed.
int repair_assess(struct repair *repair, struct error *error);

// Then makes the plan and carries it out, in a stage within `workplace`.
int repair_run(struct repair *repair, const char *workplace, struct error *error);

void repair_free(struct repair *repair);

// Whether repair acts on a finding. It does if the catalog gives it a treatment.
bool repair_treats(const struct finding *finding);

// The state file that a finding is about, or null.
const struct state_kind *repair_file_of(const struct repair *repair, const struct finding *finding);

// The stages, for repair_run(). Those that treat return how many things they changed, or -1.

// Writes a job_state whose every record can be read: the survivors, and what the sources restore.
int repair_rebuild_jobs(struct repair *repair, struct error *error);
int repair_treat_jobs(struct repair *repair, struct error *error);
int repair_treat_files(struct repair *repair, struct error *error);
