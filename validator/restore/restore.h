// SPDX-License-Identifier: GPL-2.0-or-later
// Makes a state directory anew from a snapshot.
#pragma once

#include "validator/repair/repair.h"

extern const struct operation operation_restore;

// In place of repair_run().
int restore_run(struct repair_session *session, struct error *error);
