// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/run.h"
#include "validator/cli/command.h"
#include "validator/report/report.h"

static int run(const struct command *command, int argc, char **argv)
{
    struct subject_request request = {0};
    bool as_json = false;
    bool in_full = false;
    for (int option; (option = command_next_option(command, argc, argv, &request)) != -1;) {
        as_json |= option == OPTION_JSON;
        in_full |= option == OPTION_VERBOSE;
    }
    request.path = command_operands(command, argc, argv, 0, 1);

    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO(check_free) struct check check = {0};
    check_open_and_run(&check, &subject, &request);
    if (as_json)
        report_json(stdout, &check);
    else
        report_text(stdout, &check, in_full);
    return (int)check_verdict(&check);
}

const struct command command_check = {
    .name = "check",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Say what slurmctld will do with its saved state at the next start.\n"
               "PATH is a state directory or one state file; the default is StateSaveLocation.",
    .options_help = SUBJECT_OPTIONS_HELP
    "      --json              print the result as JSON\n"
    "  -v, --verbose           show every finding, however many are alike\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            SUBJECT_OPTIONS,
            {"json", no_argument, NULL, OPTION_JSON},
            {"verbose", no_argument, NULL, OPTION_VERBOSE},
            {0},
        },
    .run = run,
};
