// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog: shows and looks after the records of crashes in jobs.
#include <inttypes.h>
#include <string.h>

#include "lib/child.h"
#include "lib/monitoring.h"
#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"

enum {
    MONITORING_TIMEOUT_SECONDS = 10
};

struct command {
    const char *name;
    const char *operands;
    const char *purpose;
    int (*run)(struct options *options);
    unsigned families;
};

#define TAKES_QUERY (TAKES_FILTERS | TAKES_JOB)

static const struct command commands[] = {
    {"list", " [JOB...]", "Show one line for each crash. This is the default.", list_main,
     TAKES_QUERY | TAKES_KIND | TAKES_JSON | TAKES_TABLE | TAKES_FORMAT | TAKES_DUPLICATES},
    {"info", " JOB", "Show what happened to a job, and what to do about it.", info_main,
     TAKES_QUERY | TAKES_KIND | TAKES_JSON | TAKES_DUPLICATES},
    {"stacks", " JOB[.STEP]", "Show where the processes of a running job are now.", stacks_main,
     TAKES_JOB | TAKES_JSON},
    {"summary", " [JOB...]", "Group the crashes by bug, and name nodes that may be faulty.",
     summary_main,
     TAKES_QUERY | TAKES_KIND | TAKES_JSON | TAKES_TABLE | TAKES_MONITORING | TAKES_PROMETHEUS |
         TAKES_TIMEOUT},
    {"debug", " JOB [-- GDB-ARGUMENT...]", "Open gdb on a job's program and core.", debug_main,
     TAKES_QUERY | TAKES_DEBUGGER | TAKES_DRY_RUN},
    {"doctor", " [-- SRUN-OPTION...]", "Check that this node can record crashes.", doctor_main,
     TAKES_JSON | TAKES_NODE_ONLY | TAKES_SELF_TEST | TAKES_PROMETHEUS},
    {"init-store", "", "Make a store, and let users read their own records.", init_store_main,
     TAKES_OWNER | TAKES_GROUP},
    {"flush", "", "Deliver the records that are waiting on this node.", flush_main,
     TAKES_OWNER | TAKES_SPOOL | TAKES_ADOPT | TAKES_TIMEOUT},
    {"prune", "", "Remove old records.", prune_main, TAKES_LIMITS | TAKES_DRY_RUN},
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

static void print_help(const struct command *command, bool named)
{
    if (named) {
        printf("Usage: slurm-crashlog %s [OPTION...]%s\n%s\n", command->name, command->operands,
               command->purpose);
    } else {
        puts("Usage: slurm-crashlog [COMMAND] [OPTION...]\nShows why jobs crashed.\n\nCommands:");
        for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
            printf("  %-11s %s\n", commands[i].name, commands[i].purpose);
    }
    printf("\nOptions of %s:\n", command->name);
    command_line_print_help(options_table, command->families);
    puts("\nSee slurm-crashlog COMMAND --help, and slurm-crashlog(1).");
}

static bool has_argument(char **argv, const char *prefix)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++)
        if (text_starts_with(*argv, prefix))
            return true;
    return false;
}

// Moves the command's name to argv[1], from before or among the options. Returns null if none.
static const struct command *take_command(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const struct command *command = find_command(argv[i]);
        if (command) {
            char *name = argv[i];
            memmove(argv + 2, argv + 1, (size_t)(i - 1) * sizeof *argv);
            argv[1] = name;
            return command;
        }
        i += command_line_value_follows(options_table, argv[i]);
    }
    return NULL;
}

struct invocation {
    const struct command *command;
    struct options *options;
};

static int invoke(void *context, struct error *error)
{
    (void)error;
    const struct invocation *invocation = context;
    return invocation->command->run(invocation->options);
}

// A process that waits on a hung file system may not even die, so the work goes to a child that can
// be left behind.
static int run(const struct command *command, struct options *options)
{
    const int64_t usual = options->monitoring ? MONITORING_TIMEOUT_SECONDS : 0;
    const int64_t seconds = options->timeout >= 0 ? options->timeout : usual;
    if (seconds == 0)
        return command->run(options);
    const struct child_plan plan = {.name = command->name,
                                    .function = invoke,
                                    .context = &(struct invocation){command, options},
                                    .out = CHILD_CAPTURE,
                                    .err = CHILD_CAPTURE,
                                    .timeout_ms = seconds * 1000};
    AUTO_CHILD struct child child = CHILD_INIT;
    struct error error;
    const int status = child_run(&child, &plan, &error);
    fwrite(strbuf_text(&child.err.text), 1, child.err.text.length, stderr);
    fwrite(strbuf_text(&child.out.text), 1, child.out.text.length, stdout);
    if (child.is_late)
        error_set(&error, "gave up after %" PRId64 " s. The file system of %s may be hung", seconds,
                  options->settings.dir);
    return status < 0 ? output_failure(options, &error) : status;
}

int main(int argc, char **argv)
{
    const bool monitoring = has_argument(argv, "--monitoring");
    xalloc_exit_status = monitoring ? MONITORING_UNKNOWN : STATUS_ERROR;
    const struct command *named = take_command(argc, argv);
    const bool metrics = monitoring || has_argument(argv, "--prometheus");
    const struct command *command = named ? named : find_command(metrics ? "summary" : "list");
    const int skipped = named != NULL;

    struct error error;
    AUTO(options_free) struct options options;
    if (options_parse(&options, argc - skipped, argv + skipped, command->families, &error) < 0) {
        options.monitoring = monitoring;
        return output_failure(&options, &error);
    }
    int status = STATUS_OK;
    if (options.line.wants_help)
        print_help(command, named);
    else if (options.line.wants_version)
        puts("slurm-crashlog (" PACKAGE_NAME ") " PACKAGE_VERSION);
    else
        status = run(command, &options);
    return term_finish_output() ? status : xalloc_exit_status;
}
