// SPDX-License-Identifier: GPL-2.0-or-later
// How the health check adds and removes snapshots.
#pragma once

#include "validator/checks/check.h"

// Adds a snapshot of the state that `check` has passed, unless its last save has one, and removes
// all but the `keep` newest. `directory` is as for subject_snapshots(). Fails, keeping the older
// ones, if the copy has any finding or would leave little room on its disk.
int snapshots_take(const struct check *check, const char *directory, unsigned keep,
                   struct error *error);

// If the state was lost or begun anew since the newest snapshot, marks that one so that
// snapshots_take() never removes it.
int snapshots_keep_if_state_was_lost(const struct check *check, const char *directory,
                                     struct error *error);
