// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/cli/dump.h"

#include "lib/strbuf.h"
#include "lib/term.h"
#include "validator/cli/command.h"

struct options {
    struct subject_request request;
    const struct state_kind *kind;
    struct dump_options dump;
};

static int set_kind(const struct option_row *row, const char *name, void *member,
                    struct error *error)
{
    (void)row;
    AUTO_STRBUF struct strbuf known = {0};
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        if (strcmp((*kind)->name, name) == 0) {
            *(const struct state_kind **)member = *kind;
            return 0;
        }
        strbuf_separate(&known, ", ");
        strbuf_puts(&known, (*kind)->name);
    }
    return error_set(error, "\"%s\" is not one of %s", name, strbuf_text(&known));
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
    struct options options = {0};
    options.request.path = *command_parse(command, argc, argv, &options, 1);
    if (options.dump.jobs.count && options.kind && options.kind != &kind_job_state)
        command_usage_error(command, "--jobs applies only to job_state");
    const enum verdict verdict = dump(&options.request, options.kind, &options.dump);
    job_selection_free(&options.dump.jobs);
    return (int)verdict;
}

static const struct option_row rows[] = {
    {"jobs", 'j', "LIST", "show every field of these jobs, such as 7,10_2,11+1",
     OPTION_CALLS(struct options, dump.jobs, command_set_jobs)},
    {"file", 0, "NAME", "show this file of the directory, such as node_state",
     OPTION_CALLS(struct options, kind, set_kind)},
    {"json", 0, NULL, "print every field as JSON", OPTION_FLAG(struct options, dump.as_json)},
    {"redact", 0, NULL, "leave out users' text and secrets",
     OPTION_FLAG(struct options, dump.redact)},
    CONF_OPTION(struct options, request, "with no PATH, the slurm.conf that names the directory"),
    {0},
};

const struct command command_dump = {
    .name = "dump",
    .synopsis = "[OPTION...] [PATH]",
    .summary = "Show the saved jobs, or any other state file, with no controller running.",
    .options = rows,
    .run = run,
};
