// SPDX-License-Identifier: GPL-2.0-or-later
// The directories hash.N/job.ID, which hold batch jobs' scripts and environments.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"
#include "lib/vector.h"

typedef VECTOR(uint32_t) job_ids;

void job_ids_sort(job_ids *ids);
void job_ids_free(job_ids *ids);
int job_ids_compare(const void *left, const void *right);

struct job_path {
    char text[48];
};

// "hash.7/job.17", or with a `file`, "hash.7/job.17/script".
struct job_path job_directory_path(uint32_t job_id, const char *file);

// "job.ID", of a path without a file.
const char *job_directory_name(const struct job_path *path);

// Opens hash.N of a job, following no link. Returns -1 on failure.
int job_directory_open_hash(int state_directory, uint32_t job_id, bool create, struct error *error);

// Appends the id of every job directory, in no order.
int job_directories_list(int state_directory, job_ids *ids, struct error *error);

// What a look at one job's directory found. Each is 0, ENOENT, ENODATA for an empty file or
// something that is no file, or the errno that kept it from being seen.
struct job_files {
    uint32_t job_id;
    int script;
    int environment;
};

// Fills in `script` and `environment`. The calls overlap, since on NFS each is a round trip.
void job_directories_inspect(int state_directory, struct job_files *jobs, size_t count);
