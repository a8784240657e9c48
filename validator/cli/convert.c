// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/convert.h"
#include "validator/cli/session.h"

static int run(const struct command *command, int argc, char **argv)
{
    AUTO(repair_session_free)
    struct repair_session session = REPAIR_SESSION_INIT(&operation_convert);
    struct session_options options;
    session_parse(&session, &options, command, argc, argv);
    if (!options.request.subject.target)
        command_usage_error(command, "name the release to convert to with --target");
    return session_run(&session, &options, repair_run);
}

static const struct option_row rows[] = {
    {"output", 0, "DIR", "write a converted copy to DIR, which must be new or empty",
     OPTION_TEXT(struct session_options, request.output)},
    {"in-place", 0, NULL, "back the state up, then convert it where it is",
     OPTION_FLAG(struct session_options, request.in_place)},
    BACKUP_OPTIONS,
    CONTROLLERS_STOPPED_OPTION(struct session_options, request.controllers_stopped),
    SUBJECT_OPTIONS(struct session_options, request.subject),
    SUMMARY_OPTIONS,
    {0},
};

const struct command command_convert = {
    .name = "convert",
    .synopsis = "--target VERSION [OPTION...] [--output DIR | --in-place] [PATH]",
    .summary = "Convert the state for the slurmctld of another release, older or newer.\n"
               "Without --output or --in-place, print the plan and change nothing.\n"
               "Exits 0 if the target can start on the result, 2 if the result is critical,\n"
               "and 3 if the conversion was refused or failed.",
    .options = rows,
    .run = run,
};
