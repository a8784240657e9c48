// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps a change of the state directory away from any controller, and from another repair.
#pragma once

#include "lib/strbuf.h"
#include "validator/checks/subject.h"

struct guard {
    const struct subject *subject;
    bool controllers_stopped; // the admin's word for the hosts that cannot be reached
    int lock;
    struct strbuf files_seen;
};

#define GUARD_INIT ((struct guard){.lock = -1})

// Fails if a controller may be using the directory. Then takes the lock.
int guard_enter(struct guard *guard, struct error *error);

// Remembers the files as they are now.
void guard_look(struct guard *guard);

// Fails if a controller may be using the directory, or a file has changed since guard_look().
int guard_confirm(const struct guard *guard, struct error *error);

void guard_leave(struct guard *guard);
