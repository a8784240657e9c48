// SPDX-License-Identifier: GPL-2.0-or-later
// The last save of a cluster's state that was seen, kept outside the state directory. It is how a
// check can tell an empty directory from a first start.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"

#define STATECHECK_DATA_DIR "/var/lib/slurm-statecheck"
#define USUAL_MEMORY STATECHECK_DATA_DIR "/watch.json"

// A file in the state directory. Its time says when an admin chose to give up the earlier state.
#define FRESH_START_FILE "statecheck-fresh-start"

// All zeroes is no save.
struct last_save {
    int64_t saved;
    uint32_t next_job_id;
    char *directory; // where that job_state was
    char *cluster;   // or null
};

// Reads the header of the job_state in `directory`. False if there is none that can be read.
bool last_save_of_state(struct last_save *save, const char *directory);

// The health check's memory is private, because it is also a lock. So the last save is in a file
// beside it, which the gate can read as SlurmUser. Reading one that does not exist gives no save.
int last_save_read(struct last_save *save, const char *memory_path, struct error *error);
int last_save_write(const struct last_save *save, const char *memory_path, struct error *error);

void last_save_free(struct last_save *save);
