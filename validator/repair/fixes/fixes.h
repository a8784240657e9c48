// SPDX-License-Identifier: GPL-2.0-or-later
// The stages of a repair that decide what to change, in their order. They write the plan, and
// change nothing outside the workspace.
#pragma once

#include "validator/repair/plan/context.h"

// Checks the subject, and sets has_work and changes_jobs.
int fixes_find_work(struct repair *repair, struct error *error);

// For an operation that starts from sound state. Checks `subject` for the release that saved it,
// without a configuration, and fails if it needs a repair. The check stays in repair->check.
int fixes_require_sound_state(struct repair *repair, const struct subject *subject,
                              struct error *error);

// Writes a job_state whose every record can be read: its own, and those that the sources restore.
int fixes_rebuild_job_state(struct repair *repair, struct error *error);

// Checks the workspace and treats what the findings name, until a round changes nothing.
int fixes_treat_findings(struct repair *repair, struct error *error);

// Notes whether job_state has changed, and which directories no job owns any more.
int fixes_finish_plan(struct repair *repair, struct error *error);

// A part of that: ends the journal, and notes where each changed job's record now lies.
int fixes_locate_results(struct repair *repair, struct error *error);

// Fails if a critical fault in the jobs is left that repair should have removed.
int fixes_require_success(const struct repair *repair, struct error *error);

// One round of fixes_treat_findings(). Each returns how many things it changed, or -1.
int treat_jobs(struct repair *repair, struct error *error);
int treat_files(struct repair *repair, struct error *error);

// Gives a file on which slurmctld fails the mildest treatment that it has not had. Returns as they
// do.
int treat_culprit_file(struct repair *repair, const struct state_kind *kind, struct error *error);
