// SPDX-License-Identifier: GPL-2.0-or-later
// What a check found.
#pragma once

#include "lib/vector.h"
#include "validator/checks/subject.h"
#include "validator/state/job.h"

#define NO_OFFSET UINT64_MAX

// What a report says of a job. It outlasts the job's record.
struct job_summary {
    uint32_t job_id;
    uint32_t user_id;
    // Null if the id is all that is known.
    char *display_id;
    char *name;
    char *user_name; // as saved; may be null
    char *state;
    char *steps;
};

struct finding {
    const struct finding_kind *kind;
    const struct rule *rule;
    char *file; // within the state directory, or a full path; null if it concerns no file
    uint64_t offset;
    struct job_summary job; // job_id is 0 if it concerns no job
    char *message;
    enum release hop; // that it is about, if that is on the way to the target
    bool is_ignored;
};

struct job_summary job_summary_of(const struct job *job);
void job_summary_free(struct job_summary *summary);

// The job's user, by name if it has one. Valid until the next call.
const char *job_summary_user(const struct job_summary *summary);

// A remedy's text, for the caller to free, with the job's id for "{job}", the state's path for
// "{state}" and subject_arguments() for "{subject}". With `job_id` 0 or no subject, they become
// "JOBID", "STATE" and nothing.
char *finding_remedy(const char *remedy, uint32_t job_id, const struct subject *subject);

// Worst first; then by code, file and offset.
int finding_compare(const void *left, const void *right);

void finding_free(struct finding *finding);
