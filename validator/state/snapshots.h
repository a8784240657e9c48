// SPDX-License-Identifier: GPL-2.0-or-later
// Known-good copies of the state. Each is a private directory, snapshot-YYYYMMDDTHHMMSSZ, of state
// files that passed the check, and of the jobs' files. Nothing else that lay beside them is in it.
#pragma once

#include <sys/types.h>

#include "lib/cleanup.h"
#include "lib/vector.h"
#include "validator/state/job_directories.h"
#include "validator/state/last_save.h"

// A job's file hash.N/job.ID/`name` is `folder`/ID in a snapshot. So a job that has not changed
// needs no directory there, only links. The first format of snapshots has no such folders.
struct snapshot_job_file {
    const char *name;
    const char *folder;
    mode_t mode; // in the state
};

enum {
    SNAPSHOT_JOB_FILES = 2
};

// The script, and the environment.
extern const struct snapshot_job_file snapshot_job_files[SNAPSHOT_JOB_FILES];

struct job_path snapshots_job_path(const struct snapshot_job_file *file, uint32_t job_id);

struct state_snapshot {
    char *path;
    int64_t saved; // when slurmctld saved its job_state
};

typedef VECTOR(struct state_snapshot) state_snapshots;

#define AUTO_SNAPSHOTS AUTO(snapshots_free)

// Fills an empty list with the snapshots in the directory `path`, newest first. A directory that
// does not exist has none. One that every user may write to is refused.
int snapshots_list(const char *path, state_snapshots *list, struct error *error);

void snapshots_free(state_snapshots *list);

// Whether `path` leads to a directory with a snapshot's name.
bool snapshots_is_one(const char *path);

// The usual place for the cluster's snapshots, for the caller to free.
char *snapshots_usual_directory(const char *cluster_name);

// The name of a snapshot whose job_state was saved at this time.
struct snapshot_name {
    char text[48];
};
struct snapshot_name snapshots_name(int64_t saved);
