// SPDX-License-Identifier: GPL-2.0-or-later
// Why a job has a directory but no record. Either job_state has lost the record, or slurmctld
// purged the finished job and stopped before its _purge_files_thread() removed the directory.
// job_state has no count and no end mark, so only other evidence tells the two apart.
#pragma once

#include "validator/site/conf.h"
#include "validator/state/job_directories.h"
#include "validator/state/job_reader.h"

typedef VECTOR(struct state_file *) job_state_copies;

struct orphan_evidence {
    struct state_file *file; // job_state; its records_start is 0 if it has lost its header
    const job_ids *directories;
    job_state_copies copies; // newest first
    const struct conf *conf; // or null
};

// Both are sorted. Any other job with a directory and no record is lost, or newer than the file.
struct purged_jobs {
    job_ids certain;
    job_ids likely; // nothing shows that the job had ended, and nothing that the file is damaged
};

int job_orphans_find_purged(const struct orphan_evidence *evidence, struct purged_jobs *purged,
                            struct error *error);

bool purged_jobs_has(const struct purged_jobs *purged, uint32_t job_id);
void purged_jobs_free(struct purged_jobs *purged);
