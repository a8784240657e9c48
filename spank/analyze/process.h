// SPDX-License-Identifier: GPL-2.0-or-later
// What a process's arguments and environment say about it.
#pragma once

#include "spank/protocol/batch.h"
#include "spank/record/record.h"

// Sets the record's script, container and allow-listed variables, and its rank if an MPI launcher
// gave one.
void process_describe(struct record *record, const struct batch_crash *crash);

// The value of an environment variable, or null. It points into the event.
const char *process_variable(const struct batch_crash *crash, const char *name);

// Whether a file is an interpreter, or one of the libraries that make it up.
bool process_is_interpreter(const char *path);
