// SPDX-License-Identifier: GPL-2.0-or-later
// Gives names to the frames that had none at the time of the crash.
#pragma once

#include "spank/record/record.h"

#ifdef HAVE_LIBDW
// Looks for each module by its build id: at its paths if the record is the caller's own, under
// /usr/lib/debug, and on the servers in DEBUGINFOD_URLS. The store is not changed.
void late_names_add(struct record *records, size_t count);
#else
static inline void late_names_add(struct record *records, size_t count)
{
    (void)records;
    (void)count;
}
#endif
