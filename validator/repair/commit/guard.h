// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps a change of the state directory away from any controller, and from another repair.
#pragma once

#include <sys/stat.h>

#include "validator/checks/subject.h"

struct guarded_file {
    const char *name;
    struct stat status; // all zeroes if it is missing
};

struct guard {
    const struct subject *subject;
    bool controllers_stopped; // the admin's word for the controllers that cannot be seen
    int lock;
    VECTOR(struct guarded_file) files;
};

#define GUARD_INIT ((struct guard){.lock = -1})

// Fails if a controller may be using the directory. Then takes the lock.
int guard_enter(struct guard *guard, struct error *error);

// Fails if a controller may be using the directory, or if anything else has changed a file.
int guard_confirm(const struct guard *guard, struct error *error);

// Takes note that this process has changed a state file or a hash.N.
void guard_note_own_change(struct guard *guard, const char *name);

void guard_leave(struct guard *guard);
