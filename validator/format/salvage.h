// SPDX-License-Identifier: GPL-2.0-or-later
// Job records have no length or marker, so after damage the next is found by trial decoding.
#pragma once

#include "validator/format/state_file.h"

// Sets *found to the offset of the first true job record at or after `from`, or to the file's size.
int salvage_find_record(struct state_file *file, uint64_t from, uint64_t *found,
                        struct error *error);
