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

enum {
    OPTION_GATE = FIRST_OWN_OPTION,
    OPTION_MONITORING,
    OPTION_PROMETHEUS,
};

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

static int report(const struct check *check, const void *context)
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

static enum gate_mode parse_gate_mode(const struct command *command)
{
    if (optarg && strcmp(optarg, "strict") != 0)
        command_usage_error(command, "--gate takes \"strict\" or nothing, not \"%s\"", optarg);
    return optarg ? GATE_STRICT : GATE_NORMAL;
}

static struct options parse(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    for (int option; (option = command_next_option(command, argc, argv, &options.request)) != -1;) {
        options.as_json |= option == OPTION_JSON;
        options.for_monitoring |= option == OPTION_MONITORING;
        options.in_full |= option == OPTION_VERBOSE;
        if (option == OPTION_PROMETHEUS)
            options.prometheus_path = optarg;
        else if (option == OPTION_GATE)
            options.gate = parse_gate_mode(command);
        else if (option == OPTION_TIMEOUT)
            options.timeout = command_number(command, "--timeout", 1, LONGEST_TIMEOUT);
    }
    options.request.path = command_operands(command, argc, argv, 0, 1);
    if (options.as_json && options.for_monitoring)
        command_usage_error(command, "--json and --monitoring cannot be used together");
    if (!options.timeout)
        options.timeout = options.gate              ? GATE_TIMEOUT
                          : options.for_monitoring  ? MONITORING_TIMEOUT
                          : options.prometheus_path ? PROMETHEUS_TIMEOUT
                                                    : 0;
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

const struct command command_check = {
    .name = "check",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Say what slurmctld will do with its saved state at the next start.\n"
               "PATH is a state directory or one state file; the default is StateSaveLocation.",
    .options_help = SUBJECT_OPTIONS_HELP HISTORY_OPTIONS_HELP
    "      --json              print the result as JSON\n"
    "      --monitoring        print it as a Nagios or Icinga plugin does\n"
    "      --prometheus FILE   write it as metrics for node_exporter\n"
    "      --gate[=strict]     before slurmctld starts: exit 2 if it would crash, refuse or\n"
    "                          drop job records (strict: or kill jobs), and otherwise 0\n"
    "  -t, --timeout SECONDS   give up after this long (--monitoring: 10, --gate: 30,\n"
    "                          --prometheus: 120)\n"
    "  -v, --verbose           show every finding, however many are alike\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            SUBJECT_OPTIONS,
            HISTORY_OPTIONS,
            {"json", no_argument, NULL, OPTION_JSON},
            {"monitoring", no_argument, NULL, OPTION_MONITORING},
            {"prometheus", required_argument, NULL, OPTION_PROMETHEUS},
            {"gate", optional_argument, NULL, OPTION_GATE},
            {"timeout", required_argument, NULL, OPTION_TIMEOUT},
            {"verbose", no_argument, NULL, OPTION_VERBOSE},
            {0},
        },
    .run = run,
};
