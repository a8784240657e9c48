// SPDX-License-Identifier: GPL-2.0-or-later
// How slurmctld's last run ended, by its log.
#pragma once

#include "validator/checks/crash.h"

// Each sets log_path, log_time, last_errors and fatal.
int last_run_from_file(struct crash *crash, const char *path, struct error *error);
void last_run_from_journal(struct crash *crash);

// What they do with the text, which is taken over.
void last_run_parse(struct crash *crash, char *text);

// The job that a line names, or 0.
uint32_t last_run_job_in(const char *line);

// The state file that a line is about, or null.
const struct state_kind *last_run_file_in(const char *line);
