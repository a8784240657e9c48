// SPDX-License-Identifier: GPL-2.0-or-later
// Other copies of a state file, from which a repair takes what was destroyed.
#pragma once

#include "validator/checks/subject.h"
#include "validator/state/job_reader.h"

typedef VECTOR(char *) path_list;

void path_list_free(path_list *paths);

struct job_place {
    uint64_t offset;
    uint32_t job_id;
};

struct source {
    char *path;
    bool is_draft; // NAME.new, which may stop short
    struct state_file file;
    // For sources_find_job(), made when first needed.
    struct job_reader reader;
    VECTOR(struct job_place) places;
};

// Newest first.
typedef VECTOR(struct source) source_list;

// Opens the copies of `kind` that have a valid header: NAME.new and NAME.old beside the subject's,
// and in each of `others`, which are directories or lone files.
void sources_open(source_list *sources, const struct subject *subject, const path_list *others,
                  const struct state_kind *kind);

// Closes those that another release saved.
void sources_keep_release(source_list *sources, enum release release);

// The newest source that has the job, with its reader on that record. Null if none has.
const struct source *sources_find_job(source_list *sources, uint32_t job_id);

void sources_free(source_list *sources);
