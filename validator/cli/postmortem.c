// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/postmortem/postmortem.h"

#include "lib/cleanup.h"
#include "lib/term.h"
#include "lib/timestamp.h"
#include "validator/cli/command.h"
#include "validator/monitor/supervisor.h"
#include "validator/postmortem/bundle.h"
#include "validator/report/report.h"
#include "validator/site/binary.h"

enum {
    DEFAULT_TIMEOUT = 900,
    SECONDS_TO_REPORT = 5,
};

struct options {
    struct subject_request request;
    struct postmortem_options postmortem;
    const char *bundle;
    bool as_json;
    bool in_full;
    unsigned timeout;
};

static int report(struct check *check, const void *context)
{
    const struct options *options = context;
    struct error error;
    if (postmortem(check, &options->postmortem, &error) < 0) {
        if (!options->as_json) {
            term_message("%s", error.text);
            return VERDICT_UNKNOWN;
        }
        check_report_failure(check, NULL, &error);
        VECTOR_SORT(&check->findings, finding_compare);
    }
    if (options->as_json) {
        report_json(stdout, check);
    } else {
        report_crash_text(stdout, check->crash);
        report_text(stdout, check, options->in_full);
    }
    if (options->bundle && bundle_write(options->bundle, check, &error) < 0) {
        term_message("--bundle: %s", error.text);
        return VERDICT_UNKNOWN;
    }
    if (options->bundle && !options->as_json)
        term_paragraph(stdout, "Bundle: ", options->bundle);
    return (int)check_verdict(check);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct options options = {.timeout = DEFAULT_TIMEOUT};
    struct subject_request *request = &options.request;
    request->path = *command_parse(command, argc, argv, &options, 1);
    // A copy with no slurm.conf of its own cannot be started, but it can be judged for that
    // program.
    request->is_for_rehearsal = request->program && (request->conf_path || !request->path);
    AUTO_FREE char *version = NULL;
    if (request->program && !request->is_for_rehearsal && !request->target) {
        struct error error;
        request->target = version = binary_embedded_version(request->program, &error);
        if (!version)
            command_usage_error(command, "--slurmctld: %s", error.text);
    }
    options.postmortem.rehearsal.request = request;
    options.postmortem.rehearsal.deadline =
        timestamp_monotonic_ms() + options.timeout * INT64_C(1000);
    const int status =
        supervisor_check(request, options.timeout + SECONDS_TO_REPORT, report, &options);
    return status < 0 ? VERDICT_UNKNOWN : status;
}

static const struct option_row rows[] = {
    {"core", 0, "FILE", "the core to read; the default is slurmctld's latest",
     OPTION_TEXT(struct options, postmortem.core_path)},
    {"log", 0, "FILE", "the log to read; the default is SlurmctldLogFile, or the journal",
     OPTION_TEXT(struct options, postmortem.log_path)},
    {"slurmctld", 0, "FILE", "the program that crashed, if it is no longer in its place",
     OPTION_TEXT(struct options, request.program)},
    {"bundle", 0, "FILE", "also write a redacted archive (.tar.gz) for a support ticket",
     OPTION_TEXT(struct options, bundle)},
    {"no-rehearsal", 0, NULL, "do not try the next start on a copy",
     OPTION_FLAG(struct options, postmortem.skips_rehearsal)},
    HANG_AFTER_OPTION(struct options, postmortem.rehearsal),
    SUBJECT_OPTIONS(struct options, request),
    TIMEOUT_OPTION(struct options, timeout, "give up after this long in all (default 900)"),
    HISTORY_OPTIONS(struct options, request),
    JSON_OPTION(struct options, as_json),
    {"verbose", 'v', NULL, "show every finding, even when many are alike",
     OPTION_FLAG(struct options, in_full)},
    {0},
};

const struct command command_postmortem = {
    .name = "postmortem",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Say why slurmctld died, from its core and its log, and what to run next.\n"
               "It changes nothing. PATH is a state directory; the default is StateSaveLocation.\n"
               "The exit status is the verdict on the next start, as for the check.",
    .options = rows,
    .run = run,
};
