// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/command.h"

#include <ctype.h>

#include "lib/number.h"
#include "lib/term.h"

int (*command_on_bad_usage)(const char *message);

void command_usage_error(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char message[1024];
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (command_on_bad_usage)
        exit(command_on_bad_usage(message));
    term_message("%s", message);
    fprintf(stderr, "Try 'slurm-statecheck %s --help'.\n", command->name);
    exit(VERDICT_UNKNOWN);
}

static void print_help(const struct command *command)
{
    const bool is_default = command == &command_check;
    printf("Usage: slurm-statecheck %s%s%s %s\n%s\n\n%s", is_default ? "[" : "", command->name,
           is_default ? "]" : "", command->synopsis, command->summary, command->options_help);
    printf("  -h, --help              show this help\n"
           "  -V, --version           show the version\n");
    if (!is_default)
        return;
    printf("\nExit status: 0 ok, 1 warning, 2 critical, 3 unknown.\n\nOther commands, each with "
           "its own --help:\n");
    for (const struct command *const *other = commands + 1; *other; other++)
        printf("  %-9s%.*s\n", (*other)->name, (int)strcspn((*other)->summary, "\n"),
               (*other)->summary);
}

static void ignore_codes(const struct command *command, const char *list,
                         struct subject_request *request)
{
    AUTO_FREE char *copy = xstrdup(list);
    for (char *rest = copy, *code; (code = strsep(&rest, ","));) {
        const struct finding_kind *kind = catalog_find(code);
        if (!kind)
            command_usage_error(
                command,
                "--ignore: there is no finding \"%s\"; `slurm-statecheck explain` lists them",
                code);
        if (kind == &catalog[FINDING_CHECK_FAILED])
            command_usage_error(command, "--ignore: this finding cannot be ignored, because it "
                                         "means that the check itself failed");
        request->ignored[kind - catalog] = true;
    }
}

// A long option whose value is a letter has that letter as its short form.
static int next_raw_option(const struct command *command, int argc, char **argv)
{
    char letters[64] = ":";
    char *end = letters + 1;
    for (const struct option *option = command->options; option->name; option++) {
        if (option->val < OPTION_TARGET && isalpha(option->val)) {
            *end++ = (char)option->val;
            if (option->has_arg == required_argument)
                *end++ = ':';
        }
    }
    return getopt_long(argc, argv, letters, command->options, NULL);
}

int command_next_option(const struct command *command, int argc, char **argv,
                        struct subject_request *request)
{
    for (;;) {
        const int option = next_raw_option(command, argc, argv);
        switch (option) {
        case OPTION_HELP:
            print_help(command);
            exit(term_finish_output() ? EXIT_SUCCESS : VERDICT_UNKNOWN);
        case OPTION_VERSION:
            printf("slurm-statecheck %s (reads Slurm %s to %s)\n", PACKAGE_VERSION,
                   release_name(RELEASE_OLDEST), release_name(RELEASE_NEWEST));
            exit(term_finish_output() ? EXIT_SUCCESS : VERDICT_UNKNOWN);
        case ':':
            command_usage_error(command, "%s needs a value", argv[optind - 1]);
        case '?':
            if (optopt > 0 && optopt < OPTION_TARGET)
                command_usage_error(command, "unknown option -%c", optopt);
            command_usage_error(command, "unknown or misused option %s", argv[optind - 1]);
        case OPTION_CONF:
            request->conf_path = optarg;
            break;
        case OPTION_TARGET:
            request->target = optarg;
            break;
        case OPTION_SLURMCTLD_OPTIONS:
            request->slurmctld_options = optarg;
            break;
        case OPTION_MEMORY:
            request->memory_path = optarg;
            break;
        case OPTION_SNAPSHOT_HOME:
            request->snapshot_dir = optarg;
            break;
        case OPTION_IGNORE:
            ignore_codes(command, optarg, request);
            break;
        default:
            return option;
        }
    }
}

const char *command_operands(const struct command *command, int argc, char **argv, int fewest,
                             int most)
{
    if (argc - optind > most)
        command_usage_error(command, "unexpected argument \"%s\"", argv[optind + most]);
    if (argc - optind < fewest)
        command_usage_error(command, "usage: %s %s", command->name, command->synopsis);
    return argv[optind];
}

unsigned command_number(const struct command *command, const char *option, unsigned least,
                        unsigned most)
{
    uint64_t value;
    if (!number_parse(optarg, most, &value) || value < least)
        command_usage_error(command, "%s takes a whole number from %u to %u, not \"%s\"", option,
                            least, most, optarg);
    return (unsigned)value;
}

enum verdict command_open_file(const struct subject *subject, const struct state_kind *kind,
                               struct state_file *file)
{
    const char *name = subject_file(subject, kind);
    if (!name || (!subject->lone_kind && subject->directory < 0)) {
        term_message(name ? "%s does not exist, so it has no %s" : "%s is not a %s", subject->path,
                     kind->name);
        return VERDICT_UNKNOWN;
    }
    struct error error;
    const enum open_result result =
        state_file_open(file, subject_directory(subject), name, kind, &error);
    if (result == OPEN_OK)
        return VERDICT_OK;
    if (!subject->lone_kind)
        error_prefix(&error, "%s", subject->path);
    term_message("%s", error.text);
    return result == OPEN_DAMAGED || result == OPEN_EMPTY ? VERDICT_CRITICAL : VERDICT_UNKNOWN;
}
