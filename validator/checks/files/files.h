// SPDX-License-Identifier: GPL-2.0-or-later
// The checks of every state file but job_state, and of the release that saved each file.
#pragma once

#include "lib/strbuf.h"
#include "validator/checks/job_pass.h"
#include "validator/state/inventory.h"
#include "validator/state/record_reader.h"

// Runs every check here but the two that need the pass over job_state.
void check_files(struct check *check);

// Checks the triggers that watch jobs, once the pass has read every job.
void check_job_triggers(struct job_pass *pass);

// Names the pending jobs whose reservation the start deletes. Call it at the same point.
void check_job_reservations(struct job_pass *pass);

// The rest is shared by the checks themselves.

struct files_pass {
    struct check *check;
    bool uses_slurmdbd;
    struct inventory inventory; // empty unless there is a slurm.conf to compare with
};

// Whether the site runs slurmdbd: by slurm.conf, or without one, by last_config_lite.
bool files_use_slurmdbd(const struct check *check);

// The id that the file clustername holds after the name, or 0.
uint32_t files_cluster_id(const struct check *check);

// Whether the target makes the partitions of part_state that slurm.conf lacks.
bool files_keep_saved_partitions(const struct check *check);

// Whether and when the target reads this kind of file, and whether it insists on having it.
enum circumstances files_circumstances(const struct files_pass *pass,
                                       const struct state_kind *kind);

// Opens the file of that kind that the target would load. OPEN_MISSING if the subject has none.
enum open_result files_open(const struct check *check, const struct state_kind *kind,
                            struct state_file *file);

struct verified {
    struct record_reader reader;      // closed
    enum circumstances circumstances; // of a record that parses, but that the loader rejects
};

// Reads an open file to its end or its first fault, as slurmctld would.
struct verified files_verify(struct state_file *file);

void check_file_releases(const struct files_pass *pass);
void check_file_references(const struct files_pass *pass);
