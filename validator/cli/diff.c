// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "lib/term.h"
#include "lib/text.h"
#include "validator/checks/finding.h"
#include "validator/cli/command.h"
#include "validator/report/job_diff.h"
#include "validator/report/report.h"
#include "validator/state/snapshots.h"

enum {
    MOST_FIELDS_SHOWN = 6,
    LONGEST_VALUE_SHOWN = 60
};

static const char *const change_names[] = {
    [JOB_GONE] = "gone", [JOB_NEW] = "new", [JOB_CHANGED] = "changed"};

struct printer {
    bool as_json;
    bool in_full;
    struct json_stream stream;
    size_t counts[ARRAY_SIZE(change_names)];
};

static void append_value(struct strbuf *line, json_object *change, const char *key, bool in_full)
{
    const char *text = json_text(json_object_object_get(change, key));
    if (in_full || strlen(text) <= LONGEST_VALUE_SHOWN)
        strbuf_puts(line, text);
    else
        strbuf_printf(line, "%.*s...", LONGEST_VALUE_SHOWN, text);
}

static void print_change(const struct printer *printer, enum job_change change,
                         const struct job_summary *job, json_object *fields)
{
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%-8s%s \"%s\", user %s, %s", change_names[change], job->display_id,
                  job->name ? job->name : "", job_summary_user(job), job->state);
    term_paragraph(stdout, "", line.data);
    const size_t count = fields ? json_object_array_length(fields) : 0;
    const size_t shown = printer->in_full ? count : MIN(count, MOST_FIELDS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        json_object *field = json_object_array_get_idx(fields, i);
        strbuf_truncate(&line, 0);
        strbuf_printf(&line,
                      "%s: ", json_object_get_string(json_object_object_get(field, "field")));
        append_value(&line, field, "from", printer->in_full);
        strbuf_puts(&line, " -> ");
        append_value(&line, field, "to", printer->in_full);
        term_paragraph(stdout, "          ", line.data);
    }
    if (shown < count)
        printf("          and %zu more field%s\n", count - shown, text_plural(count - shown));
}

static void show_change(enum job_change change, const struct job *job, json_object *fields,
                        void *context)
{
    struct printer *printer = context;
    AUTO(job_summary_free) struct job_summary summary = job_summary_of(job);
    printer->counts[change]++;
    if (!printer->as_json) {
        print_change(printer, change, &summary, fields);
        return;
    }
    json_object *object = json_new_object();
    json_set_text(object, "change", change_names[change]);
    json_set_uint(object, "job_id", job->job_id);
    json_set(object, "job", report_job_json(&summary));
    json_set(object, "fields", fields ? json_object_get(fields) : json_new_array());
    json_stream_add(&printer->stream, object);
}

static void print_totals(struct printer *printer)
{
    if (!printer->as_json) {
        printf("%zu gone, %zu new, %zu changed\n", printer->counts[JOB_GONE],
               printer->counts[JOB_NEW], printer->counts[JOB_CHANGED]);
        return;
    }
    AUTO_JSON json_object *tail = json_new_object();
    json_set_uint(tail, "gone_count", printer->counts[JOB_GONE]);
    json_set_uint(tail, "new_count", printer->counts[JOB_NEW]);
    json_set_uint(tail, "changed_count", printer->counts[JOB_CHANGED]);
    json_stream_end(&printer->stream, tail);
}

struct side {
    struct subject subject;
    struct state_file file;
    struct job_reader reader;
};

static void side_close(struct side *side)
{
    job_reader_close(&side->reader);
    state_file_close(&side->file);
    subject_close(&side->subject);
}

static enum verdict side_open(struct side *side, const char *path)
{
    struct error error;
    if (subject_open(&side->subject, &(struct subject_request){.path = path}, &error) == 0) {
        const enum verdict opened = command_open_file(&side->subject, &kind_job_state, &side->file);
        if (opened != VERDICT_OK || job_reader_open(&side->reader, &side->file, &error) == 0)
            return opened;
    }
    term_message("%s", error.text);
    return VERDICT_UNKNOWN;
}

static enum verdict diff(const char *earlier_path, const char *later_path, struct printer *printer)
{
    AUTO(side_close) struct side earlier = {.subject = SUBJECT_INIT, .file = STATE_FILE_INIT};
    AUTO(side_close) struct side later = {.subject = SUBJECT_INIT, .file = STATE_FILE_INIT};
    enum verdict opened = side_open(&earlier, earlier_path);
    if (opened != VERDICT_OK || (opened = side_open(&later, later_path)) != VERDICT_OK)
        return opened;
    if (printer->as_json) {
        AUTO_JSON json_object *head = json_new_document(STATECHECK_SCHEMA_VERSION);
        json_stream_begin(&printer->stream, stdout, head, "changes");
    }
    struct error error;
    bool has_gaps = false;
    const int result =
        job_diff(&earlier.reader, &later.reader, show_change, printer, &has_gaps, &error);
    print_totals(printer);
    if (result < 0 || has_gaps) {
        term_message("%s", result < 0
                               ? error.text
                               : "some records cannot be read, so their jobs count as gone or new");
        return result < 0 ? VERDICT_UNKNOWN : VERDICT_CRITICAL;
    }
    return printer->counts[JOB_GONE] || printer->counts[JOB_NEW] || printer->counts[JOB_CHANGED]
               ? VERDICT_WARNING
               : VERDICT_OK;
}

static enum verdict diff_with_snapshot(const struct subject_request *request,
                                       const char *snapshot_dir, struct printer *printer)
{
    struct error error;
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO_SNAPSHOTS state_snapshots snapshots = {0};
    if (subject_open(&subject, request, &error) < 0 ||
        subject_snapshots(&subject, snapshot_dir, &snapshots, &error) < 0) {
        term_message("%s", error.text);
        return VERDICT_UNKNOWN;
    }
    if (!snapshots.count) {
        term_message("there is no snapshot to compare %s with: give an earlier state too, or "
                     "--snapshot-dir; `slurm-statecheck watch --snapshots COUNT` takes them",
                     subject.path);
        return VERDICT_UNKNOWN;
    }
    if (!printer->as_json)
        term_paragraph(stdout, "Since ", snapshots.items[0].path);
    return diff(snapshots.items[0].path, subject.path, printer);
}

struct options {
    struct subject_request request;
    const char *snapshot_dir;
    struct printer printer;
};

static int run(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    char *const *paths = command_parse(command, argc, argv, &options, 2);
    if (paths[0] && paths[1])
        return (int)diff(paths[0], paths[1], &options.printer);
    options.request.path = paths[0];
    return (int)diff_with_snapshot(&options.request, options.snapshot_dir, &options.printer);
}

static const struct option_row rows[] = {
    CONF_OPTION(struct options, request, "the slurm.conf that names the cluster and its state"),
    {"snapshot-dir", 0, "DIR", "where the snapshots are, if not in the usual place",
     OPTION_TEXT(struct options, snapshot_dir)},
    JSON_OPTION(struct options, printer.as_json),
    {"verbose", 'v', NULL, "show every changed field in full",
     OPTION_FLAG(struct options, printer.in_full)},
    {0},
};

const struct command command_diff = {
    .name = "diff",
    .synopsis = "[OPTION...] [[EARLIER] LATER]",
    .summary = "Show the jobs that are gone, new or changed between two states.\n"
               "EARLIER defaults to the latest snapshot, and LATER to StateSaveLocation.\n"
               "Exits 0 if there are none, 1 if there are some, and 2 if a file is damaged.",
    .options = rows,
    .run = run,
};
