// SPDX-License-Identifier: GPL-2.0-or-later
// Notices libraries that were written to while the process had them loaded.
#pragma once

#include <stdbool.h>

#include "spank/protocol/batch.h"

// Whether the file was overwritten in place, so that the kernel erased the process's copy of its
// data. What it holds now says nothing about the code that ran.
bool overwritten_is_certain(const struct batch_crash *crash, const struct process_file *file);

// Whether the file is older than the process, and was modified after the process started. That is
// all that shows of a write from another host, but `touch` looks the same.
bool overwritten_is_possible(const struct batch_crash *crash, const struct process_file *file);

// Marks the file of an unloaded library as deleted, if it has been changed since the unload.
void overwritten_forget_unloaded(struct batch_crash *crash);

// Whether one of our own paths names a file that is older than the process.
bool overwritten_is_older(const struct batch_crash *crash, const char *path);
