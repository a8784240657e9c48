// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/restore/restore.h"
#include "validator/cli/session.h"

static int run(const struct command *command, int argc, char **argv)
{
    AUTO(repair_session_free)
    struct repair_session session = REPAIR_SESSION_INIT(&operation_restore);
    struct session_options options;
    session_parse(&session, &options, command, argc, argv);
    return session_run(&session, &options, restore_run);
}

static const struct option_row rows[] = {
    {"from", 0, "SNAPSHOT", "the snapshot to use, if not the latest",
     OPTION_TEXT(struct session_options, request.snapshot)},
    {"output", 0, "DIR", "write the state to DIR, which must be new or empty",
     OPTION_TEXT(struct session_options, request.output)},
    {"in-place", 0, NULL, "write it to the state directory, which must have no job_state",
     OPTION_FLAG(struct session_options, request.in_place)},
    {"next-job-id", 0, "ID", "the id for the next job, if you know which were used",
     OPTION_NUMBER(struct session_options, request.next_job_id, 1, LOCAL_JOB_ID_MASK)},
    HISTORY_OPTIONS(struct session_options, request.subject),
    CONTROLLERS_STOPPED_OPTION(struct session_options, request.controllers_stopped),
    SUBJECT_OPTIONS(struct session_options, request.subject),
    SUMMARY_OPTIONS,
    {0},
};

const struct command command_restore = {
    .name = "restore",
    .synopsis = "[OPTION...] [--from SNAPSHOT] [--output DIR | --in-place] [PATH]",
    .summary = "Make a state directory that is gone from a snapshot of the health check.\n"
               "Without --output or --in-place, print the plan and change nothing.\n"
               "Exits 0 if slurmctld can start on the result, 2 if the result is critical,\n"
               "and 3 if the restore was refused or failed.",
    .options = rows,
    .run = run,
};
