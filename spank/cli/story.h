// SPDX-License-Identifier: GPL-2.0-or-later
// Tells what happened in a run of a job: its first failure first, then where its processes were.
#pragma once

#include "spank/cli/runs.h"

void story_print(const struct run *run, bool verbose);

// Prints a document that has the members of `head`, to which it adds, and then the records.
void story_print_json(const struct runs *runs, json_object *head);
