// SPDX-License-Identifier: GPL-2.0-or-later
// Converts job_state's records, and decides which jobs cannot go on as they are.
#pragma once

#include "validator/convert/converter.h"
#include "validator/repair/plan/context.h"

// Appends the records to the workspace's draft. `start` is what the draft has before them.
int convert_jobs(struct repair *repair, struct converter *converter, struct state_file *file,
                 const struct strbuf *start, struct error *error);
