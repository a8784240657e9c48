// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/command.h"

#include "lib/term.h"
#include "validator/state/job_selection.h"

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
    printf("Usage: slurm-statecheck %s%s%s %s\n%s\n\n", is_default ? "[" : "", command->name,
           is_default ? "]" : "", command->synopsis, command->summary);
    command_line_print_help(command->options, 0);
    if (!is_default)
        return;
    printf("\nExit status: 0 ok, 1 warning, 2 critical, 3 unknown.\n\nOther commands, each with "
           "its own --help:\n");
    for (const struct command *const *other = commands + 1; *other; other++)
        printf("  %-12s%.*s\n", (*other)->name, (int)strcspn((*other)->summary, "\n"),
               (*other)->summary);
}

int command_set_ignored(const struct option_row *row, const char *text, void *member,
                        struct error *error)
{
    (void)row;
    struct subject_request *request = member;
    AUTO_FREE char *copy = xstrdup(text);
    for (char *rest = copy, *code; (code = strsep(&rest, ","));) {
        const struct finding_kind *kind = catalog_find(code);
        if (!kind)
            return error_set(
                error, "there is no finding \"%s\"; `slurm-statecheck explain` lists them", code);
        if (kind == &catalog[FINDING_CHECK_FAILED])
            return error_set(error, "this finding cannot be ignored, because it means that the "
                                    "check itself failed");
        request->ignored[kind - catalog] = true;
    }
    return 0;
}

int command_set_jobs(const struct option_row *row, const char *text, void *member,
                     struct error *error)
{
    (void)row;
    return job_selection_parse(member, text, error);
}

char **command_parse(const struct command *command, int argc, char **argv, void *options,
                     size_t most)
{
    struct command_line line;
    struct error error;
    if (command_line_parse(&line, command->options, 0, options, argc, argv, &error) < 0)
        command_usage_error(command, "%s", error.text);
    if (line.wants_help)
        print_help(command);
    if (line.wants_version)
        printf("slurm-statecheck %s (reads Slurm %s to %s%s)\n", PACKAGE_VERSION,
               release_name(RELEASE_OLDEST), release_name(RELEASE_NEWEST),
               release_is_provisional(RELEASE_NEWEST) ? ", the last provisionally" : "");
    if (line.wants_help || line.wants_version)
        exit(term_finish_output() ? EXIT_SUCCESS : VERDICT_UNKNOWN);
    if (line.operand_count > most)
        command_usage_error(command, "unexpected argument \"%s\"", line.operands[most]);
    return line.operands;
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
