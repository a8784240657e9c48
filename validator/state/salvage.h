// SPDX-License-Identifier: GPL-2.0-or-later
// Job records have no length or marker, so after damage the next is found by trial decoding.
#pragma once

#include "validator/state/state_file.h"

// One for all the searches in a file, whose cost together is then linear in its size. All zeroes
// is a new one.
struct salvage {
    struct decoder *decoder;
    uint64_t earned; // bytes that trials may decode beyond their first few
    uint64_t spent;
};

// Sets *found to the offset of the first true job record at or after `from`, or to the file's size.
// A record of over 16 MiB is passed over.
int salvage_find_record(struct salvage *salvage, struct state_file *file, uint64_t from,
                        uint64_t *found, struct error *error);

void salvage_free(struct salvage *salvage);
