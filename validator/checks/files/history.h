// SPDX-License-Identifier: GPL-2.0-or-later
// Compares the state with what else is known of the cluster, to find state that was lost as a
// whole.
#pragma once

#include "validator/checks/check.h"

// What Slurm's guide to high throughput gives as its best sustained rate.
enum {
    MOST_JOBS_A_SECOND = 500
};

// For a directory that is missing, or has neither a job_state, nor its older copy, nor a job's
// directory: decides between a first start and a loss.
void check_empty_state(struct check *check);

// For a job_state whose header was read.
void check_job_id_sequence(struct check *check);

// Whether one of the two found a loss, ignored or not.
bool history_shows_loss(const struct check *check);
