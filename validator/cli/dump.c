// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/dump.h"

#include "lib/strbuf.h"
#include "lib/term.h"
#include "validator/cli/command.h"

enum {
    OPTION_REDACT = FIRST_OWN_OPTION,
    OPTION_FILE
};

static const struct state_kind *kind_named(const struct command *command, const char *name)
{
    AUTO_STRBUF struct strbuf known = {0};
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        if (strcmp((*kind)->name, name) == 0)
            return *kind;
        strbuf_separate(&known, ", ");
        strbuf_puts(&known, (*kind)->name);
    }
    command_usage_error(command, "--file: \"%s\" is not one of %s", name, strbuf_text(&known));
}

static enum verdict dump(const struct subject_request *request, const struct state_kind *kind,
                         struct dump_options *options)
{
    struct error error;
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    if (subject_open(&subject, request, &error) < 0) {
        term_message("%s", error.text);
        return VERDICT_UNKNOWN;
    }
    if (!kind)
        kind = subject.lone_kind && !options->jobs.count ? subject.lone_kind : &kind_job_state;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const enum verdict opened = command_open_file(&subject, kind, &file);
    if (opened != VERDICT_OK)
        return opened;
    return kind == &kind_job_state ? dump_jobs(&file, options) : dump_file(&file, options);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct error error;
    struct subject_request request = {0};
    struct dump_options options = {0};
    const struct state_kind *kind = NULL;
    for (int option; (option = command_next_option(command, argc, argv, &request)) != -1;) {
        options.as_json |= option == OPTION_JSON;
        options.redact |= option == OPTION_REDACT;
        if (option == OPTION_FILE)
            kind = kind_named(command, optarg);
        if (option == OPTION_JOBS && job_selection_parse(&options.jobs, optarg, &error) < 0)
            command_usage_error(command, "--jobs: %s", error.text);
    }
    request.path = command_operands(command, argc, argv, 0, 1);
    if (options.jobs.count && kind && kind != &kind_job_state)
        command_usage_error(command, "--jobs applies only to job_state");
    const enum verdict verdict = dump(&request, kind, &options);
    job_selection_free(&options.jobs);
    return (int)verdict;
}

const struct command command_dump = {
    .name = "dump",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Show the saved jobs, or any other state file, with no controller running.",
    .options_help =
        "  -j, --jobs LIST         show every field of these jobs, such as 7,10_2,11+1\n"
        "      --file NAME         show this file of the directory, such as node_state\n"
        "      --json              print every field as JSON\n"
        "      --redact            leave out users' text and secrets\n"
        "  -f, --conf FILE         with no PATH, the slurm.conf that names the directory\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            {"conf", required_argument, NULL, OPTION_CONF},
            {"jobs", required_argument, NULL, OPTION_JOBS},
            {"file", required_argument, NULL, OPTION_FILE},
            {"json", no_argument, NULL, OPTION_JSON},
            {"redact", no_argument, NULL, OPTION_REDACT},
            {0},
        },
    .run = run,
};
