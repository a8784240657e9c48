// SPDX-License-Identifier: GPL-2.0-or-later
// Puts a repair into the state directory, and takes it out again. However it is interrupted, each
// file is whole, as before or as after, and either can be run next.
#pragma once

#include "validator/repair/commit/backup.h"
#include "validator/repair/commit/guard.h"

struct in_place {
    struct guard guard;
    struct backup_store store;
    struct backup backup;
    bool has_changed_state;
    bool has_seen_controller; // one started while the state was being changed
};

#define IN_PLACE_INIT ((struct in_place){GUARD_INIT, BACKUP_STORE_INIT, BACKUP_INIT, false, false})

// Fails if a controller may be using the directory. `backup_path` may be null.
int in_place_open(struct in_place *place, const struct subject *subject, const char *backup_path,
                  bool controllers_stopped, struct error *error);
void in_place_close(struct in_place *place);

// Undoes a repair or finishes an undo that was interrupted, so that the next repair starts from the
// state as it was and one undo leads back there. Returns whether it did, or -1.
int in_place_recover(struct in_place *place, struct error *error);

// After backup_write() into place->backup: replaces the files, and looks for a controller both
// before and after.
int in_place_apply(struct in_place *place, struct error *error);

// After a failure: in what condition the state is, and what to do next.
const char *in_place_advice(const struct in_place *place);

// Undoes the latest repair, which place->backup then names.
int in_place_undo(struct in_place *place, struct error *error);
