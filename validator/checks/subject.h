// SPDX-License-Identifier: GPL-2.0-or-later
// What a command works on: the state, and the start of slurmctld that is to be predicted.
#pragma once

#include "validator/findings/catalog.h"
#include "validator/layouts/state_kind.h"
#include "validator/site/conf.h"
#include "validator/site/controller.h"
#include "validator/site/slurmdbd.h"
#include "validator/site/startup.h"
#include "validator/state/job_reader.h"
#include "validator/state/last_save.h"
#include "validator/state/snapshots.h"

// From the command line. Any may be null.
struct subject_request {
    const char *path;
    const char *conf_path;
    const char *target;
    const char *slurmctld_options; // in place of the unit's
    const char *program;           // the slurmctld to start, if not the installed one
    const char *memory_path;       // the health check's, if not the usual one
    const char *snapshot_dir;      // likewise
    bool ignored[FINDING_COUNT];
    bool judges_conf; // a line of slurm.conf that cannot be read is a finding, not a failure
    // Then even a copy is to be started by this machine's slurmctld, with its slurm.conf.
    bool is_for_rehearsal;
    bool asks_slurmdbd;
    int64_t slurmdbd_timeout_ms; // 0 for the usual limit
};

struct subject {
    char *path;    // null if a fault in slurm.conf may be hiding StateSaveLocation
    int directory; // the state directory; -1 for a lone file, or one that does not exist yet
    const struct state_kind *lone_kind; // if the path is a lone file, its kind; else null

    // Whether this is slurm.conf's StateSaveLocation. Anything else is a copy, whose owner, age
    // and disk say nothing, and to which this machine's Slurm does not apply.
    bool is_live;
    bool is_snapshot;               // a copy that has no job directories
    bool is_planned;                // a result that has not been written
    bool is_at_rest;                // known to have no writer, however recent its last save
    struct conf *conf;              // or null
    struct startup startup;         // this machine's
    struct startup_options options; // of the start
    struct controller controller;   // if live
    struct target target;           // its release is RELEASE_NONE if nothing names one
    struct error unknown_target;    // that the target is newer than this tool, or ""
    bool ignored[FINDING_COUNT];
    char *options_given; // see subject_arguments()

    struct slurmdbd slurmdbd; // its answers, if it was asked
    bool needs_slurmdbd;      // it was asked on request, so a failure to ask is a finding

    // What else is known of the cluster; see subject_find_history().
    struct last_save last_save;
    const char *last_save_source; // the start of a sentence that goes on with its directory
    const char *snapshot_dir;     // --snapshot-dir, or null
    int64_t fresh_start;          // when an admin gave up the earlier state, or 0
    struct error history_error;   // why a source could not be read, or ""
};

#define SUBJECT_INIT ((struct subject){.directory = -1})

// Always call subject_close().
int subject_open(struct subject *subject, const struct subject_request *request,
                 struct error *error);
void subject_close(struct subject *subject);

// The words that give another command the same subject, such as " --conf FILE --target 25.05 PATH",
// quoted for a shell. For the caller to free.
char *subject_arguments(const struct subject *subject);

// Where a kind of file is, as state_file_open() wants it. The name is null if the subject is a
// lone file of another kind.
int subject_directory(const struct subject *subject);
const char *subject_file(const struct subject *subject, const struct state_kind *kind);

struct saved_jobs {
    struct state_file file;
    struct job_reader reader;
};

#define SAVED_JOBS_INIT ((struct saved_jobs){.file = STATE_FILE_INIT})

// A reader at the subject's first job, or null if there is none. Always call saved_jobs_close().
struct job_reader *subject_open_jobs(const struct subject *subject, struct saved_jobs *jobs);
void saved_jobs_close(struct saved_jobs *jobs);

// When a file of the state directory was last changed, or 0 if it is not there.
int64_t subject_file_time(const struct subject *subject, const char *name);

// snapshots_list() for `directory` (--snapshot-dir). If that is null, it lists the usual place for
// the subject's cluster; a subject that is a copy has none.
int subject_snapshots(const struct subject *subject, const char *directory, state_snapshots *list,
                      struct error *error);

// The subject's own snapshots, without those from before a fresh start: since then, their job ids
// may have gone to other jobs.
int subject_current_snapshots(const struct subject *subject, state_snapshots *list,
                              struct error *error);

// The part of subject_open() that fills in last_save and fresh_start. It runs before the state is
// read: a later save, noted by another health check, would make the state look old.
void subject_find_history(struct subject *subject, const struct subject_request *request);
