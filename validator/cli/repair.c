// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "lib/progress.h"
#include "lib/term.h"
#include "lib/timestamp.h"
#include "validator/cli/command.h"
#include "validator/repair/summary.h"

struct options {
    struct repair_request request;
    bool as_json;
    bool in_full;
};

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
    AUTO(repair_session_free) struct repair_session session = REPAIR_SESSION_INIT;
    struct options options = {.request = session.request};
    options.request.subject.path = *command_parse(command, argc, argv, &options, 1);
    session.request = options.request;
    if (options.request.output && options.request.in_place)
        command_usage_error(command, "give either --output or --in-place, not both");
    if (options.request.subject.program && !options.request.rehearses)
        command_usage_error(command, "--slurmctld needs --rehearse");
    struct rehearsal_options *rehearsal = &session.request.rehearsal;
    session.request.subject.is_for_rehearsal = options.request.rehearses;
    session.request.subject.asks_slurmdbd = options.request.rehearses;
    rehearsal->request = &session.request.subject;
    rehearsal->finds_culprits = true;
    rehearsal->deadline = timestamp_monotonic_ms() + SEARCH_TIMEOUT * INT64_C(1000);
    rehearsal->progress = options.as_json && !isatty(STDERR_FILENO) ? NULL : stderr;
    signal(SIGXFSZ, SIG_IGN); // a limit on a file's size is then an error like a full disk

    struct error error;
    const bool has_failed = repair_run(&session, &error) < 0;
    progress_clear();
    VECTOR_FOREACH(warning, &session.warnings)
        term_message("%s", *warning);
    if (has_failed) {
        term_message("%s", error.text);
        term_message("%s", in_place_advice(&session.place));
        return VERDICT_UNKNOWN;
    }
    if ((options.as_json ? summary_print_json(stdout, &session, &error)
                         : summary_print_text(stdout, &session, options.in_full, &error)) < 0) {
        term_message("%s", error.text);
        return VERDICT_UNKNOWN;
    }
    const enum verdict verdict = check_verdict(&session.repair.check);
    return (int)(verdict == VERDICT_WARNING ? VERDICT_OK : verdict);
}

static const struct option_row rows[] = {
    {"output", 0, "DIR", "write a repaired copy to DIR, which must be new or empty",
     OPTION_TEXT(struct options, request.output)},
    {"in-place", 0, NULL, "back the state up, then repair it where it is",
     OPTION_FLAG(struct options, request.in_place)},
    {"rehearse", 0, NULL,
     "also treat what the real slurmctld fails on, and write nothing until it "
     "passes a rehearsal",
     OPTION_FLAG(struct options, request.rehearses)},
    {"slurmctld", 0, "FILE", "the program to rehearse with, if not the installed one",
     OPTION_TEXT(struct options, request.subject.program)},
    HANG_AFTER_OPTION(struct options, request.rehearsal),
    {"drop-job", 0, "LIST", "drop these jobs too, such as 7,10_2",
     OPTION_CALLS(struct options, request.jobs_to_drop, command_set_jobs)},
    {"from", 0, "DIR", "also take lost records from this copy of the state; may be repeated",
     OPTION_CALLS(struct options, request, add_other_copy)},
    SNAPSHOT_DIR_OPTION(struct options, request.subject),
    {"lost-found", 0, "DIR",
     "where to save the scripts of lost jobs; the default is in the backup, or beside the output",
     OPTION_TEXT(struct options, request.lost_found)},
    {"backup-dir", 0, "DIR", "where backups go; the default is PATH.repairs",
     OPTION_TEXT(struct options, request.backup_dir)},
    CONTROLLERS_STOPPED_OPTION(struct options, request.controllers_stopped),
    SUBJECT_OPTIONS(struct options, request.subject),
    JSON_OPTION(struct options, as_json),
    {"verbose", 'v', NULL, "show each job by itself, with every value that changes",
     OPTION_FLAG(struct options, in_full)},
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
