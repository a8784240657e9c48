// SPDX-License-Identifier: GPL-2.0-or-later
// Known-good copies of the state. Each is a private directory, snapshot-YYYYMMDDTHHMMSSZ, of state
// files that passed the check: no job directories, and nothing else that lay beside them.
#pragma once

#include "lib/cleanup.h"
#include "lib/vector.h"
#include "validator/state/last_save.h"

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
