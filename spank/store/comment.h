// SPDX-License-Identifier: GPL-2.0-or-later
// The line in a job's AdminComment. An update takes the controller's write locks, so a job gets at
// most one, a node sends at most one every few seconds, and none is tried twice.
#pragma once

#include "spank/store/settings.h"
#include "spank/store/store.h"

// Whether this node should write the comment for a record that it has just delivered. `queue` is
// the locked directory in the spool, where the time of the node's last update is kept.
bool comment_claim(const struct store_settings *settings, int queue, const struct store *store,
                   const struct record *record);

// Adds the line to what the field holds, or gives up quietly within a few seconds.
void comment_post(const struct store_settings *settings, const struct record *record);
