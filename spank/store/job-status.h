// SPDX-License-Identifier: GPL-2.0-or-later
// What Slurm's own commands say of a job. Each question may take a few seconds.
#pragma once

#include <stdbool.h>

// Null where Slurm does not say.
struct job_status {
    char *state;
    char *exit_code; // "status:signal"
    char *time;      // of its end
    char *nodes;
    // Only the controller knows these.
    char *id;   // as a plain number
    char *user; // "name(uid)"
    char *reason;
    char *output, *errors; // the paths of its stdout and stderr
    bool has_script;
    bool is_one_job; // and not an array or the whole of a heterogeneous job
};

// `job` is as squeue names it. Returns false if the controller does not know it, or does not
// answer. A patient caller has a time limit of its own.
bool job_status_ask_controller(struct job_status *status, const char *job, bool is_patient);

// For a job that the controller has forgotten.
void job_status_ask_database(struct job_status *status, const char *job);

// Reads the output of `scontrol show job`.
bool job_status_parse(struct job_status *status, const char *text);

// Whether the job's state begins with this word.
bool job_status_is(const struct job_status *status, const char *state);

// `step` is "JOB.STEP". The caller must have a time limit.
bool job_status_step_timed_out(const char *step);

void job_status_free(struct job_status *status);
