// SPDX-License-Identifier: GPL-2.0-or-later
// Turns the addresses of an unwound stack into a record's frames and modules.
#pragma once

#include "lib/debug/unwind.h"
#include "spank/protocol/batch.h"
#include "spank/record/record.h"

void backtrace_describe(struct record *record, const struct unwound *stack,
                        struct object_cache *objects, const struct batch_crash *crash);

// Appends at most `most` frames of another thread.
void backtrace_innermost(struct record_frames *frames, size_t most, const struct unwound *stack,
                         struct object_cache *objects, const struct process_image *image);

// The record's entry for a file, added if need be, or null if there is no room. `object` may be
// null.
struct record_module *backtrace_module(struct record *record, const char *path,
                                       const struct object_file *object);
