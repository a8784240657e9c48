// SPDX-License-Identifier: GPL-2.0-or-later
// What it may mean that a job has no record.
#pragma once

#include "spank/cli/runs.h"

// Loads the runs of the jobs that the options name. Returns STATUS_OK if there are any, and
// otherwise says why not, with what Slurm knows of the job's end, and returns the status to exit
// with.
int no_record_load_runs(struct runs *runs, const struct options *options);

// The job as Slurm's commands take it, without its step, for the caller to free.
char *no_record_job_name(const struct job_choice *job);
