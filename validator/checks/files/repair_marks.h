// SPDX-License-Identifier: GPL-2.0-or-later
// The two files by which a repair in place shows itself in the state directory. They are there, and
// not in the backup, because the gate does not know where the backup is.
#pragma once

#include "validator/checks/check.h"

// The name of every file that a repair puts in the state directory for its own use begins so.
#define REPAIR_FILE_PREFIX ".statecheck"

// Whatever is to go into the state directory is first written there whole, under such a name.
#define REPAIR_DRAFT_PREFIX REPAIR_FILE_PREFIX "-draft."

// A repair or an undo holds a write lock on this file from its start to its end.
#define REPAIR_LOCK_NAME REPAIR_FILE_PREFIX ".lock"

// This file exists from before the first change until after the last. It holds the path of the
// directory of backups, and its modification time is when the changes began.
#define REPAIR_UNFINISHED_NAME REPAIR_FILE_PREFIX ".unfinished"

// Never call this while holding the lock: closing any descriptor of the file releases it.
bool repair_marks_is_locked(int state_directory);

// The directory of backups of an unfinished repair, for the caller to free. Null if there is none,
// or if slurmctld has saved job_state since and so has replaced what the repair left.
char *repair_marks_unfinished(int state_directory);

// Reports a repair that is running or unfinished.
void check_repair_marks(struct check *check);
