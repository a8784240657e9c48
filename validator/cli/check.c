// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "lib/monitoring.h"
#include "lib/term.h"
#include "lib/text.h"
#include "validator/checks/run/run.h"
#include "validator/cli/command.h"
#include "validator/monitor/gate.h"
#include "validator/monitor/supervisor.h"
#include "validator/report/report.h"

// In seconds.
enum {
    MONITORING_TIMEOUT = 10,
    GATE_TIMEOUT = 30, // systemd allows the whole start 90
    PROMETHEUS_TIMEOUT = 120,
};

struct options {
    struct subject_request request;
    bool as_json;
    bool for_monitoring;
    bool in_full;
    const char *prometheus_path;
    enum gate_mode gate;
    unsigned timeout; // 0 for none
};

static int report(struct check *check, const void *context)
{
    const struct options *options = context;
    struct error error;
    const bool has_failed =
        options->prometheus_path && report_prometheus(options->prometheus_path, check, &error) < 0;
    if (has_failed)
        term_message("%s", error.text);

    if (options->as_json)
        report_json(stdout, check);
    else if (options->for_monitoring)
        report_monitoring(stdout, check);
    else if (!options->prometheus_path || options->gate || options->in_full)
        report_text(stdout, check, options->in_full);

    if (options->gate)
        return (int)gate_decide(options->as_json ? stderr : stdout, check, options->gate);
    // A monitoring plugin's status must agree with its line.
    return has_failed && !options->for_monitoring ? VERDICT_UNKNOWN : (int)check_verdict(check);
}

static int pass_gate_on_bad_usage(const char *message)
{
    term_message("%s", message);
    return (int)gate_let_go(stderr, "the gate's command line is wrong, so NOTHING WAS CHECKED");
}

static int tell_monitor_of_bad_usage(const char *message)
{
    return (int)monitoring_report(stdout, MONITORING_SERVICE, MONITORING_UNKNOWN, message, NULL);
}

// Whether the option is among the words, in full or cut short, even after a mistake.
static bool mentions(int argc, char **argv, const char *option)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const size_t length = strcspn(argv[i], "=");
        if (length > strlen("--") && strncmp(argv[i], option, length) == 0)
            return true;
    }
    return false;
}

static int set_gate(const struct option_row *row, const char *text, void *member,
                    struct error *error)
{
    (void)row;
    if (text && strcmp(text, "strict") != 0)
        return error_set(error, "it takes \"strict\" or nothing, not \"%s\"", text);
    *(enum gate_mode *)member = text ? GATE_STRICT : GATE_NORMAL;
    return 0;
}

static struct options parse(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    options.request.path = *command_parse(command, argc, argv, &options, 1);
    if (options.as_json && options.for_monitoring)
        command_usage_error(command, "--json and --monitoring cannot be used together");
    if (!options.timeout)
        options.timeout = options.gate              ? GATE_TIMEOUT
                          : options.for_monitoring  ? MONITORING_TIMEOUT
                          : options.prometheus_path ? PROMETHEUS_TIMEOUT
                                                    : 0;
    // Half, so that a slurmdbd that hangs leaves time for the state.
    options.request.slurmdbd_timeout_ms = (int64_t)options.timeout * 1000 / 2;
    return options;
}

// Exits itself, since a journal that cannot be written to must not change the decision.
static _Noreturn void run_gate(const struct options *options)
{
    const int decision = supervisor_check(&options->request, options->timeout, report, options);
    exit(decision < 0 ? (int)gate_let_go(stderr, "the check could not be made") : decision);
}

static int run(const struct command *command, int argc, char **argv)
{
    if (mentions(argc, argv, "--gate")) {
        command_on_bad_usage = pass_gate_on_bad_usage;
        xalloc_exit_status = GATE_GO;
        signal(SIGPIPE, SIG_IGN);
    } else if (mentions(argc, argv, "--monitoring")) {
        command_on_bad_usage = tell_monitor_of_bad_usage;
    }
    const struct options options = parse(command, argc, argv);
    if (options.gate)
        run_gate(&options);
    if (options.timeout) {
        const int status = supervisor_check(&options.request, options.timeout, report, &options);
        return status < 0 ? VERDICT_UNKNOWN : status;
    }
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO(check_free) struct check check = {0};
    check_open_and_run(&check, &subject, &options.request);
    return report(&check, &options);
}

static const struct option_row rows[] = {
    SUBJECT_OPTIONS(struct options, request),
    {"slurmdbd", 0, NULL, "also ask slurmdbd, through sacctmgr, about its QOS and accounts",
     OPTION_FLAG(struct options, request.asks_slurmdbd)},
    HISTORY_OPTIONS(struct options, request),
    JSON_OPTION(struct options, as_json),
    {"monitoring", 0, NULL, "print it as a Nagios or Icinga plugin does",
     OPTION_FLAG(struct options, for_monitoring)},
    {"prometheus", 0, "FILE", "write it as metrics for node_exporter",
     OPTION_TEXT(struct options, prometheus_path)},
    {"gate", 0, "strict",
     "before slurmctld starts: exit 2 if it would crash, refuse or drop job records (strict: or "
     "kill jobs), and otherwise 0",
     OPTION_CALLS(struct options, gate, set_gate), .is_value_optional = true},
    TIMEOUT_OPTION(struct options, timeout,
                   "give up after this long (--monitoring: 10, --gate: 30, --prometheus: 120)"),
    {"verbose", 'v', NULL, "show every finding, however many are alike",
     OPTION_FLAG(struct options, in_full)},
    {0},
};

const struct command command_check = {
    .name = "check",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Say what slurmctld will do with its saved state at the next start.\n"
               "PATH is a state directory or one state file; the default is StateSaveLocation.",
    .options = rows,
    .run = run,
};
