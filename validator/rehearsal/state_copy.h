// SPDX-License-Identifier: GPL-2.0-or-later
// The copies of the state inside the seal. The original is read once, into "before", and each start
// gets a copy of that. Job directories are not copied: every one leads to the same empty script.
#pragma once

#include "validator/rehearsal/seal/mounts.h"
#include "validator/rehearsal/state_edits.h"
#include "validator/state/job_directories.h"

// In scratch.
#define STATE_COPY_BEFORE "before"

struct state_source {
    const char *path;
    bool is_live; // then it is read as the user, and is as closed to writing as the original
    // Whether a job has a directory although none is listed; null if the list is all.
    bool (*is_job_directory_assumed)(uint32_t job_id, const void *context);
    const void *context;
    struct state_edits edits;
};

struct state_copy {
    struct mounts *mounts;
    int original; // -1 if there is none to read, and slurmctld is to find that out itself
    int before;
    int jobs;
    int current; // the copy that is mounted, or -1
    bool is_writable;
    job_ids active_jobs;
    job_ids pending_jobs;
};

int state_copy_take(struct state_copy *copy, struct mounts *mounts,
                    const struct state_source *source, struct error *error);

// Makes the directory `name` in scratch from "before", and mounts it at `location`.
int state_copy_mount(struct state_copy *copy, const char *name, const char *location,
                     struct error *error);

// Tells one save of the mounted copy from another, since each makes new files.
struct state_save {
    ino_t inodes[4];
};

struct state_save state_copy_latest_save(const struct state_copy *copy);

// Whether jobs, nodes, partitions and reservations were saved again, and no file is half written.
bool state_copy_has_saved_since(const struct state_copy *copy, const struct state_save *earlier);

void state_copy_close(struct state_copy *copy);
