// SPDX-License-Identifier: GPL-2.0-or-later
// What the subcommands have in common when they answer.
#pragma once

#include "lib/strbuf.h"
#include "spank/cli/options.h"

// The record as an element of "crashes": with the core's status as of now, and names for its
// time, user and job.
json_object *output_crash(const struct record *record);

// Gives a search that names no job and no start a start, `days` before its end.
void output_default_start(struct filter *filter, int days);

// Tells of a failure in the way that the options call for, and returns the exit status.
int output_failure(const struct options *options, const struct error *error);

// Appends a shell command that brings the core to the current directory. Returns false, appending
// nothing, if there is no need or no way.
bool output_fetch_command(struct strbuf *out, const struct record *record, enum core_status status);
