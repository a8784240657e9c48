// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld's core and log show. validator/postmortem fills it in, for the reports.
#pragma once

#include "validator/checks/finding.h"
#include "validator/checks/rehearsal.h"

enum crash_core {
    CRASH_CORE_NONE,
    CRASH_CORE_READ,
    CRASH_CORE_CUT,
    CRASH_CORE_OTHER_BUILD,
};

enum crash_job {
    CRASH_JOB_UNKNOWN,
    CRASH_JOB_NONE,
    CRASH_JOB_NOT_SAVED,
    CRASH_JOB_LIKELY,
    CRASH_JOB_SURE,
};

enum crash_outlook {
    OUTLOOK_UNKNOWN,
    OUTLOOK_PASSES,      // a rehearsal passed, and no finding explains the crash
    OUTLOOK_PREDICTED,   // by a finding alone
    OUTLOOK_FAILS_ALIKE, // in a rehearsal
    OUTLOOK_FAILS_OTHERWISE,
};

// Any pointer may be null.
struct crash {
    enum crash_core core;
    char *core_path;
    int64_t time; // of the core
    char *program;
    char *version;
    int signal;
    json_object *frames; // see suspect/frames.h

    char *log_path;
    int64_t log_time;           // of its last line
    VECTOR(char *) last_errors; // of slurmctld's last run
    char *fatal;                // the line with which that run ended
    char *file;                 // that this line is about: a state file's name, or a path
    unsigned line;

    enum crash_job certainty;
    struct job_summary job; // job_id is 0 unless a job is named
    char *step;

    VECTOR(char *) notes;                   // sentences on what the evidence lacks
    const struct finding_kind *explanation; // of a finding about the same job or file
    enum crash_outlook outlook;
    char *advice; // goes before the command
    char *command;
    char *fallback; // a sentence for the case that the command does not help
};

void crash_note(struct crash *crash, const char *format, ...) PRINTF_LIKE(2);

static inline bool crash_has_evidence(const struct crash *crash)
{
    return crash->core != CRASH_CORE_NONE || crash->fatal;
}

void crash_free(struct crash *crash);
