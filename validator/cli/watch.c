// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/command.h"
#include "validator/monitor/health.h"

enum {
    OPTION_PROMETHEUS = FIRST_OWN_OPTION,
    OPTION_SNAPSHOTS,
    OPTION_SYSLOG,
};

enum {
    DEFAULT_TIMEOUT = 120,
    MOST_SNAPSHOTS = 10000
};

static int run(const struct command *command, int argc, char **argv)
{
    struct health_options options = {.request.memory_path = USUAL_MEMORY,
                                     .timeout = DEFAULT_TIMEOUT};
    for (int option; (option = command_next_option(command, argc, argv, &options.request)) != -1;) {
        if (option == OPTION_PROMETHEUS)
            options.prometheus_path = optarg;
        else if (option == OPTION_SNAPSHOTS)
            options.snapshots = command_number(command, "--snapshots", 0, MOST_SNAPSHOTS);
        else if (option == OPTION_TIMEOUT)
            options.timeout = command_number(command, "--timeout", 1, LONGEST_TIMEOUT);
        else if (option == OPTION_SYSLOG)
            options.to_syslog = true;
    }
    options.request.path = command_operands(command, argc, argv, 0, 1);
    return (int)health_run(&options);
}

const struct command command_watch = {
    .name = "watch",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Run the health check once, as cron or a timer does.\n"
               "It is silent unless the findings have changed, or a critical or unknown verdict\n"
               "has lasted another day. The exit status is the verdict.",
    .options_help = SUBJECT_OPTIONS_HELP HISTORY_OPTIONS_HELP
    "      --snapshots COUNT   keep this many verified copies of the state (default 0)\n"
    "      --prometheus FILE   write metrics for node_exporter at every run\n"
    "      --syslog            send the first line of each report to syslog too\n"
    "  -t, --timeout SECONDS   give up after this long (default 120)\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            SUBJECT_OPTIONS,
            HISTORY_OPTIONS,
            {"snapshots", required_argument, NULL, OPTION_SNAPSHOTS},
            {"prometheus", required_argument, NULL, OPTION_PROMETHEUS},
            {"syslog", no_argument, NULL, OPTION_SYSLOG},
            {"timeout", required_argument, NULL, OPTION_TIMEOUT},
            {0},
        },
    .run = run,
};
