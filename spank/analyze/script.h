// SPDX-License-Identifier: GPL-2.0-or-later
// Adds a crashed thread's Python frames to its record.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// The record must already have its native frames. Returns the text of the script's line to blame,
// for the caller to free, or null.
char *script_describe(struct record *record, const struct batch_crash *crash,
                      const struct unwound *stack, struct object_cache *objects);

// Only adds the frames of a thread, and chooses the one to blame.
void script_add_frames(struct record *record, const struct process_image *image,
                       uint64_t thread_pointer, struct object_cache *objects);
