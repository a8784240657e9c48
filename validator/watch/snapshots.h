// SPDX-License-Identifier: GPL-2.0-or-later
// Known-good copies of the state. Each is a private directory, snapshot-YYYYMMDDTHHMMSSZ, of state
// files that passed the check: no job directories, and nothing else that lay beside them.
#pragma once

#include "validator/checks/check.h"

struct state_snapshot {
    char *path;
    int64_t saved; // when slurmctld saved its job_state
};

typedef VECTOR(struct state_snapshot) state_snapshots;

#define AUTO_SNAPSHOTS AUTO(snapshots_free)

// Fills an empty list with the snapshots in `directory` (--snapshot-dir), newest first. If that is
// null, those in the usual place for the subject's cluster; a subject that is a copy has none. A
// directory that does not exist has none. One that every user may write to is refused.
int snapshots_list(const struct subject *subject, const char *directory, state_snapshots *list,
                   struct error *error);

void snapshots_free(state_snapshots *list);

// Adds a snapshot of the state that `check` has passed, unless its last save has one, and removes
// all but the `keep` newest. `directory` is as above. Fails, keeping the older ones, if the copy
// has any finding or would leave little room on its disk.
int snapshots_take(const struct check *check, const char *directory, unsigned keep,
                   struct error *error);

// If the state was lost or begun anew since the newest snapshot, marks that one so that
// snapshots_take() never removes it.
int snapshots_keep_if_state_was_lost(const struct check *check, const char *directory,
                                     struct error *error);

// Whether `path` leads to a directory with a snapshot's name.
bool snapshots_is_one(const char *path);

// The usual place for the cluster's snapshots, for the caller to free.
char *snapshots_usual_directory(const struct conf *conf);

// The name of a snapshot whose job_state was saved at this time.
struct snapshot_name {
    char text[48];
};
struct snapshot_name snapshots_name(int64_t saved);
