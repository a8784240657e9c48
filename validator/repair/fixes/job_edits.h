// SPDX-License-Identifier: GPL-2.0-or-later
// Changes of a job's state, made to its record as slurmctld would make them. Each returns the
// job_actions that it took. `now` is the time of the save.
#pragma once

#include "validator/codec/editor.h"
#include "validator/layouts/fields.h"

// Holds a pending job that is not held already.
unsigned job_edit_hold(struct editor *job);

// As `scontrol hold` does with a job that runs: it runs on, but is held if it is requeued.
unsigned job_edit_hold_next_run(struct editor *job);

// Takes what a pending or finished job still has of a run: its steps, resources and COMPLETING
// flag.
unsigned job_edit_clear(struct editor *job, int64_t now);

unsigned job_edit_requeue(struct editor *job, int64_t now);
unsigned job_edit_end(struct editor *job, int64_t now);

// Whether two records are of one run of one job, on the same nodes.
bool job_edit_is_same_run(const struct editor *job, const struct editor *other);
