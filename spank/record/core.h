// SPDX-License-Identifier: GPL-2.0-or-later
// What has become of a record's core file.
#pragma once

#include <sys/stat.h>

#include "spank/record/record.h"

// Notes the size, inode and time of the file, by which core_status_now() will know it.
void core_remember(struct record_core *core, const struct stat *status);

// The core's state at this moment, as the caller sees it. Only looks at the file's attributes.
enum core_status core_status_now(const struct record *record);

// Whether the record was made on the host that is asking.
bool core_is_on_this_host(const struct record *record);
