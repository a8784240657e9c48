// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/rehearse.h"

#include <fcntl.h>

#include "lib/cleanup.h"
#include "lib/timestamp.h"
#include "validator/cli/command.h"
#include "validator/monitor/supervisor.h"
#include "validator/report/report.h"

enum {
    DEFAULT_TIMEOUT = 900,
    SECONDS_TO_REPORT = 5,
    LEAST_MEMORY_LIMIT = 1 << 20,
};

struct options {
    struct subject_request request;
    struct rehearsal_options rehearsal;
    bool skips_slurmdbd;
    bool as_json;
    bool in_full;
    unsigned timeout;
};

static int report(struct check *check, const void *context)
{
    const struct options *options = context;
    struct error error;
    if (rehearse(check, &options->rehearsal, &error) < 0)
        rehearse_report_failure(check, &error);
    if (options->as_json)
        report_json(stdout, check);
    else
        report_text(stdout, check, options->in_full);
    return (int)check_verdict(check);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    options.request.path = *command_parse(command, argc, argv, &options, 1);
    if (options.rehearsal.memory_limit && options.rehearsal.memory_limit < LEAST_MEMORY_LIMIT)
        command_usage_error(command, "--memory-limit needs a unit, as in 512M or 4G");
    if (options.request.ignored[FINDING_REHEARSAL_NOT_MADE])
        command_usage_error(command, "--ignore: a rehearsal that was not made cannot pass for one "
                                     "that found nothing");
    if (!options.timeout)
        options.timeout = options.rehearsal.finds_culprits ? SEARCH_TIMEOUT : DEFAULT_TIMEOUT;
    // The check runs in a child, whose own stderr is shown only at its end.
    AUTO_FCLOSE FILE *progress = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    options.rehearsal.progress = options.as_json && !isatty(STDERR_FILENO) ? NULL : progress;
    options.request.is_for_rehearsal = true;
    options.request.asks_slurmdbd = !options.skips_slurmdbd;
    options.rehearsal.request = &options.request;
    options.rehearsal.deadline = timestamp_monotonic_ms() + options.timeout * INT64_C(1000);
    const int status =
        supervisor_check(&options.request, options.timeout + SECONDS_TO_REPORT, report, &options);
    return status < 0 ? VERDICT_UNKNOWN : status;
}

static const struct option_row rows[] = {
    SUBJECT_OPTIONS(struct options, request),
    {"slurmctld", 0, "FILE", "the program to run, such as a new release that is only unpacked",
     OPTION_TEXT(struct options, request.program)},
    {"find-culprits", 0, NULL, "if slurmctld fails, find the jobs or files without which it passes",
     OPTION_FLAG(struct options, rehearsal.finds_culprits)},
    {"no-slurmdbd", 0, NULL, "do not ask slurmdbd about QOS and accounts",
     OPTION_FLAG(struct options, skips_slurmdbd)},
    HANG_AFTER_OPTION(struct options, rehearsal),
    {"memory-limit", 0, "SIZE", "end the rehearsal if it takes more memory than this",
     OPTION_SIZE(struct options, rehearsal.memory_limit)},
    TIMEOUT_OPTION(struct options, timeout,
                   "give up after this long in all (default 900, or 7200 with --find-culprits)"),
    HISTORY_OPTIONS(struct options, request),
    JSON_OPTION(struct options, as_json),
    {"verbose", 'v', NULL, "show every finding, even when many are alike",
     OPTION_FLAG(struct options, in_full)},
    {0},
};

const struct command command_rehearse = {
    .name = "rehearse",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Run slurmctld on a copy of the state, sealed off, and say what happened.\n"
               "It is safe beside a running controller. PATH is a state directory; the default is\n"
               "StateSaveLocation. The exit status is the verdict, as for the check.",
    .options = rows,
    .run = run,
};
