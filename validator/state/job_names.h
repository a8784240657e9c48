// SPDX-License-Identifier: GPL-2.0-or-later
// Jobs, steps and states, named as Slurm's commands name them.
#pragma once

#include "lib/strbuf.h"
#include "validator/state/job.h"

// Appends squeue's id: "7", "10_1", "10_[3-40%2]", "11+0".
void job_display_id(struct strbuf *out, const struct job *job);

// "PENDING"; "INVALID" for a state that Slurm does not have.
const char *job_base_state_name(uint32_t job_state);

// The one word that squeue shows, in which a flag such as COMPLETING wins over the base state.
const char *job_state_name(uint32_t job_state, enum release release);

// Yields the name of each flag that is set, then null. Start with *cursor at 0.
const char *job_next_flag_name(uint32_t job_state, enum release release, size_t *cursor);

// Appends the state and all its flags: "PENDING+COMPLETING".
void job_state_in_full(struct strbuf *out, uint32_t job_state, enum release release);

struct step_name {
    char text[24];
};

// "0", "0+1", "batch", "extern", "interactive", "TBD".
struct step_name step_name(const struct step *step, enum release release);

// Appends the names of the job's first steps, and how many more there are.
void job_step_names(struct strbuf *out, const struct job *job);
