// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/command.h"
#include "validator/monitor/health.h"

enum {
    DEFAULT_TIMEOUT = 120,
    REHEARSING_TIMEOUT = 240,
    MOST_SNAPSHOTS = 10000
};

static int run(const struct command *command, int argc, char **argv)
{
    struct health_options options = {.request.memory_path = USUAL_MEMORY};
    options.request.path = *command_parse(command, argc, argv, &options, 1);
    if (!options.timeout)
        options.timeout = options.rehearses ? REHEARSING_TIMEOUT : DEFAULT_TIMEOUT;
    return (int)health_run(&options);
}

static const struct option_row rows[] = {
    SUBJECT_OPTIONS(struct health_options, request),
    HISTORY_OPTIONS(struct health_options, request),
    {"rehearse", 0, NULL, "rehearse the start when a configuration file or slurmctld has changed",
     OPTION_FLAG(struct health_options, rehearses)},
    {"snapshots", 0, "COUNT", "keep this many verified copies of the state (default 0)",
     OPTION_NUMBER(struct health_options, snapshots, 0, MOST_SNAPSHOTS)},
    {"prometheus", 0, "FILE", "write metrics for node_exporter at every run",
     OPTION_TEXT(struct health_options, prometheus_path)},
    {"syslog", 0, NULL, "send the first line of each report to syslog too",
     OPTION_FLAG(struct health_options, to_syslog)},
    TIMEOUT_OPTION(struct health_options, timeout,
                   "give up after this long (default 120, or 240 with --rehearse)"),
    {0},
};

const struct command command_watch = {
    .name = "watch",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Run the health check once, as cron or a timer does.\n"
               "It is silent unless the findings have changed, or a critical or unknown verdict\n"
               "has lasted another day. The exit status is the verdict.",
    .options = rows,
    .run = run,
};
