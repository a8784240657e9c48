// SPDX-License-Identifier: GPL-2.0-or-later
// One run of the checks: what is being checked, and what was found. Each family of checks reads
// the first and adds to the second.
#pragma once

#include "validator/checks/crash.h"
#include "validator/checks/finding.h"
#include "validator/checks/rehearsal.h"
#include "validator/checks/subject.h"

struct check {
    const struct subject *subject;
    struct target target; // the subject's, or else any patch level of the release that saved it
    enum circumstances circumstances;

    // From job_state's header; without one, the release is the newest that any file names.
    enum release release;
    int64_t saved;
    uint32_t next_job_id;
    bool has_no_state; // no job was ever saved in the directory, as far as its files show
    size_t job_count;
    size_t step_count;
    uint64_t newest_sluid; // of the jobs, if slurmdbd has answered

    VECTOR(struct finding) findings; // sorted when the run ends
    VECTOR(char *) not_checked;      // what this run had no way to judge; no part of the verdict
    struct rehearsal *rehearsal;     // null unless one was asked for
    struct crash *crash;             // null but in a postmortem
    bool saw_stale_file;             // a file was replaced on NFS while it was being read
};

// Each of these adds a finding, unless none of its rules holds for the target. `circumstances` are
// those that the framework cannot know. The message is one or more sentences.

void check_report(struct check *check, enum finding_id id, enum circumstances circumstances,
                  const char *file, uint64_t offset, const char *format, ...) PRINTF_LIKE(6);

void check_report_job(struct check *check, enum finding_id id, enum circumstances circumstances,
                      const struct job *job, const char *format, ...) PRINTF_LIKE(5);

// WITH_SECOND_CHANCE if the target, on finding that this job does not fit its nodes, requeues it.
enum circumstances check_second_chance(const struct check *check, const struct job *job);

// For a job whose record cannot be read.
void check_report_job_id(struct check *check, enum finding_id id, enum circumstances circumstances,
                         const char *file, uint64_t offset, uint32_t job_id, const char *format,
                         ...) PRINTF_LIKE(7);

// Says that a failure of the system kept `file` from being checked.
void check_report_failure(struct check *check, const char *file, const struct error *error);

// Notes something that was not checked, as a phrase: "associations and QOS in slurmdbd".
void check_skip(struct check *check, const char *format, ...) PRINTF_LIKE(2);

// Whether `target` is the release that will really be started, and no stand-in for a newer one.
static inline bool check_knows_target(const struct check *check)
{
    return check->target.release && !*check->subject->unknown_target.text;
}

// The worst effect among the findings that are not ignored.
enum effect check_worst_effect(const struct check *check);
enum verdict check_verdict(const struct check *check);

// Moves the findings and the rehearsal of `other` into a check that has no rehearsal.
void check_take_over(struct check *check, struct check *other);

void check_free(struct check *check);
