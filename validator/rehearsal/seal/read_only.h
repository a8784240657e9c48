// SPDX-License-Identifier: GPL-2.0-or-later
// Makes every mount of the caller's mount namespace read-only.
#pragma once

#include "lib/error.h"

// Fails if any mount that can be reached stays writable.
int read_only_make_all(struct error *error);
