// SPDX-License-Identifier: GPL-2.0-or-later
// The jobs' scripts and environments in a snapshot.
#pragma once

#include "lib/error.h"
#include "validator/state/job_directories.h"

struct snapshot_jobs {
    int state;
    int draft;
    int previous; // the newest snapshot, or -1
    job_ids ids;
    int64_t
        *new_bytes; // for each file of each job: what it takes on disk, or -1 if it needs no copy
};

// Links the files that the previous snapshot has, and adds to *bytes what the others would take.
int snapshot_jobs_link(struct snapshot_jobs *jobs, uint64_t *bytes, struct error *error);

// Copies the others. What does not fit in some seconds is left to the next snapshots, so that the
// health check never times out on a long queue.
int snapshot_jobs_copy(struct snapshot_jobs *jobs, struct error *error);

void snapshot_jobs_free(struct snapshot_jobs *jobs);
