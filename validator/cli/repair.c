// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/timestamp.h"
#include "validator/cli/session.h"

static int add_other_copy(const struct option_row *row, const char *text, void *member,
                          struct error *error)
{
    (void)row, (void)error;
    struct repair_request *request = member;
    VECTOR_PUSH(&request->other_copies, xstrdup(text));
    return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
    AUTO(repair_session_free)
    struct repair_session session = REPAIR_SESSION_INIT(&operation_repair);
    struct session_options options;
    session_parse(&session, &options, command, argc, argv);
    if (options.request.subject.program && !options.request.rehearses)
        command_usage_error(command, "--slurmctld needs --rehearse");
    struct rehearsal_options *rehearsal = &session.request.rehearsal;
    session.request.subject.is_for_rehearsal = options.request.rehearses;
    session.request.subject.asks_slurmdbd = options.request.rehearses;
    rehearsal->request = &session.request.subject;
    rehearsal->finds_culprits = true;
    rehearsal->deadline = timestamp_monotonic_ms() + SEARCH_TIMEOUT * INT64_C(1000);
    rehearsal->progress = options.as_json && !isatty(STDERR_FILENO) ? NULL : stderr;
    return session_run(&session, &options, repair_run);
}

static const struct option_row rows[] = {
    {"output", 0, "DIR", "write a repaired copy to DIR, which must be new or empty",
     OPTION_TEXT(struct session_options, request.output)},
    {"in-place", 0, NULL, "back the state up, then repair it where it is",
     OPTION_FLAG(struct session_options, request.in_place)},
    {"rehearse", 0, NULL,
     "also treat what the real slurmctld fails on, and write nothing until it "
     "passes a rehearsal",
     OPTION_FLAG(struct session_options, request.rehearses)},
    {"slurmctld", 0, "FILE", "the program to rehearse with, if not the installed one",
     OPTION_TEXT(struct session_options, request.subject.program)},
    HANG_AFTER_OPTION(struct session_options, request.rehearsal),
    {"drop-job", 0, "LIST", "drop these jobs too, such as 7,10_2",
     OPTION_CALLS(struct session_options, request.jobs_to_drop, command_set_jobs)},
    {"from", 0, "DIR", "also take lost records from this copy of the state; may be repeated",
     OPTION_CALLS(struct session_options, request, add_other_copy)},
    SNAPSHOT_DIR_OPTION(struct session_options, request.subject),
    BACKUP_OPTIONS,
    CONTROLLERS_STOPPED_OPTION(struct session_options, request.controllers_stopped),
    SUBJECT_OPTIONS(struct session_options, request.subject),
    SUMMARY_OPTIONS,
    {0},
};

const struct command command_repair = {
    .name = "repair",
    .synopsis = "[OPTION...] [--output DIR | --in-place] [PATH]",
    .summary = "Repair the state so that slurmctld can start, and lose as little as possible.\n"
               "Without --output or --in-place, print the plan and change nothing.\n"
               "Exits 0 if slurmctld can start on the result, 2 if the result is still critical,\n"
               "and 3 if the repair was refused or failed.",
    .options = rows,
    .run = run,
};
