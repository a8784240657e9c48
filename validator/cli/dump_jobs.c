// SPDX-License-Identifier: GPL-2.0-or-later
// Shows job_state: as squeue would, field by field, or as JSON.
#include <inttypes.h>

#include "lib/table.h"
#include "lib/term.h"
#include "lib/user.h"
#include "validator/cli/dump.h"
#include "validator/report/fields.h"
#include "validator/state/job_names.h"

static const struct table_column columns[] = {
    {"JOBID", false}, {"PARTITION", false}, {"NAME", false},     {"USER", false},
    {"STATE", false}, {"STEPS", false},     {"NODELIST", false},
};

static void add_row(struct table *table, const struct job *job, bool redact)
{
    AUTO_STRBUF struct strbuf text = {0};
    job_display_id(&text, job);
    table_text(table, text.data);
    table_text(table, job->partition);
    table_text(table, redact ? "[redacted]" : job->name);
    if (redact)
        table_printf(table, "%" PRIu32, job->user_id);
    else
        table_text(table, job->user_name ? job->user_name : user_name(job->user_id));
    table_text(table, job_state_name(job->job_state, job->release));
    strbuf_truncate(&text, 0);
    job_step_names(&text, job);
    table_text(table, text.length ? text.data : "-");
    table_text(table, job_is_completing(job) ? job->nodes_completing : job->nodes);
}

static void print_fields(struct job_reader *reader, bool redact)
{
    const struct job *job = &reader->job;
    AUTO_STRBUF struct strbuf title = {0};
    job_display_id(&title, job);
    strbuf_puts(&title, ", ");
    job_state_in_full(&title, job->job_state, job->release);
    printf("%sJob %s%s\n", term_style(stdout, TERM_BOLD), title.data,
           term_style(stdout, TERM_RESET));
    fields_print(stdout, job_reader_tree(reader), job->offset, redact);
    putchar('\n');
}

static enum verdict complain_of_unmatched(const job_selection *selection)
{
    enum verdict verdict = VERDICT_OK;
    VECTOR_FOREACH(selector, selection) {
        if (!selector->has_matched) {
            term_message("there is no job %s", selector->text);
            verdict = VERDICT_WARNING;
        }
    }
    return verdict;
}

// Gives each job to whichever of `stream` and `table` is not null, or else prints its fields.
static enum verdict show_jobs(struct job_reader *reader, struct dump_options *options,
                              struct json_stream *stream, struct table *table)
{
    struct error error;
    AUTO_STRBUF struct strbuf text = {0};
    enum verdict verdict = VERDICT_OK;
    for (enum job_event event; (event = job_reader_next(reader, &error)) != JOB_READ_END;) {
        if (event == JOB_READ_FAILED) {
            term_message("%s", error.text);
            return VERDICT_UNKNOWN;
        }
        if (event == JOB_READ_GAP) {
            state_file_describe(reader->file, &reader->gap.fault, &error);
            term_message("%s; skipped offsets %" PRIu64 " to %" PRIu64, error.text,
                         reader->gap.start, reader->gap.end);
            verdict = VERDICT_CRITICAL;
        } else if (options->jobs.count && !job_selection_matches(&options->jobs, &reader->job)) {
            continue;
        } else if (stream) {
            strbuf_truncate(&text, 0);
            fields_append_job_json(&text, reader, options->redact);
            json_stream_add_text(stream, text.data);
        } else if (table) {
            add_row(table, &reader->job, options->redact);
        } else {
            print_fields(reader, options->redact);
        }
    }
    const enum verdict selection = complain_of_unmatched(&options->jobs);
    return MAX(verdict, selection);
}

enum verdict dump_jobs(struct state_file *file, struct dump_options *options)
{
    struct error error;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (job_reader_open(&reader, file, &error) < 0) {
        term_message("%s", error.text);
        return VERDICT_UNKNOWN;
    }
    if (options->as_json) {
        static char buffer[1 << 18]; // a job takes a whole buffer of the usual size
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
        struct json_stream stream;
        dump_begin_json(&stream, file, options);
        const enum verdict verdict = show_jobs(&reader, options, &stream, NULL);
        json_stream_end(&stream, NULL);
        return verdict;
    }
    if (options->jobs.count)
        return show_jobs(&reader, options, NULL, NULL);
    struct table *table = table_begin(stdout, TABLE_ALIGNED, true, columns, ARRAY_SIZE(columns));
    const enum verdict verdict = show_jobs(&reader, options, NULL, table);
    table_end(table);
    return verdict;
}
