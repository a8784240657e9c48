// SPDX-License-Identifier: GPL-2.0-or-later
// User names and ids.
#pragma once

#include <sys/types.h>

#include "lib/error.h"

// The user's name, or the id in decimal if it has none. Valid until the next call. Answers are
// cached, since each lookup may go to a directory server. Not for threads.
const char *user_name(uid_t uid);

// Finds the id for a name, or for an id in decimal.
int user_parse(const char *text, uid_t *uid, struct error *error);
