// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the signal, the backtrace and the job from a core of slurmctld.
#pragma once

#include "validator/checks/crash.h"
#include "validator/postmortem/core_find.h"
#include "validator/state/job_reader.h"

// `program` stands in for the one that the core names, and may be null. `jobs` is at the first job
// of the state, or null. Fails if the file is no core of slurmctld.
int core_read(struct crash *crash, const struct found_core *found, const char *program,
              struct job_reader *jobs, struct error *error);
