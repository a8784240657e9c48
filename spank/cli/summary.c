// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog summary: is it the code, or the node?
#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/commands.h"
#include "spank/cli/metrics.h"
#include "spank/cli/output.h"
#include "spank/record/describe.h"

enum {
    METRICS_DAYS = 1
};

static struct time_text time_of(int64_t time_us)
{
    return timestamp_format(time_us / MICROSECONDS);
}

static void add_row(struct table *table, const struct bug *bug, bool for_people)
{
    const struct record_frame *culprit = describe_culprit(&bug->example);
    AUTO_STRBUF struct strbuf where = {0};
    if (culprit)
        describe_frame(&where, culprit);
    table_text(table, bug->example.signature);
    table_printf(table, "%" PRId64, bug->crashes);
    table_printf(table, "%" PRId64, bug->jobs);
    table_printf(table, "%" PRId64, bug->users);
    table_printf(table, "%zu", bug->nodes.count);
    table_text(table, time_of(bug->example.time_us).text);
    table_text(table, time_of(bug->last_us).text);
    table_printf(table, "%" PRId64, bug->last_job_id);
    if (for_people)
        table_text(table, number_format_size((uint64_t)bug->core_bytes).text);
    else
        table_printf(table, "%" PRId64, bug->core_bytes);
    table_text(table, record_cause_names[bug->example.cause]);
    table_text(table, describe_program(&bug->example));
    table_text(table, where.data);
}

static void print_totals(const struct tally *tally, const struct filter *filter)
{
    printf("%" PRId64 " crash%s in %" PRId64 " job%s on %zu node%s", tally->crashes,
           tally->crashes == 1 ? "" : "es", tally->jobs, text_plural((size_t)tally->jobs),
           tally->nodes.count, text_plural(tally->nodes.count));
    if (filter->since > 0)
        printf(" since %s", timestamp_format(filter->since).text);
    printf("; cores take %s", number_format_size((uint64_t)tally->core_bytes).text);
    if (tally->remote_core_bytes)
        printf(", and up to %s on the nodes' own disks",
               number_format_size((uint64_t)tally->remote_core_bytes).text);
    puts(".");
    VECTOR_FOREACH(node, &tally->suspects) {
        AUTO_FREE char *sentence = tally_describe_suspect(node);
        fputs(term_style(stdout, TERM_YELLOW), stdout);
        text_print(stdout, sentence);
        printf(".%s\n", term_style(stdout, TERM_RESET));
    }
}

static void print_table(const struct tally *tally, const struct options *options)
{
    static const struct table_column titles[] = {
        {"Signature", false}, {"Crashes", true}, {"Jobs", true},     {"Users", true},
        {"Nodes", true},      {"First", false},  {"Last", false},    {"LastJob", true},
        {"Cores", true},      {"Cause", false},  {"Program", false}, {"Where", false},
    };
    const enum table_style style = options_table_style(options);
    if (style == TABLE_ALIGNED && !options->no_header) {
        print_totals(tally, &options->filter);
        if (!tally->bugs.count)
            return;
        putchar('\n');
    }
    struct table *table =
        table_begin(stdout, style, !options->no_header, titles, ARRAY_SIZE(titles));
    VECTOR_FOREACH(bug, &tally->bugs)
        add_row(table, bug, style == TABLE_ALIGNED);
    table_end(table);
}

static json_object *bug_to_json(const struct bug *bug)
{
    const struct record *example = &bug->example;
    const struct record_frame *culprit = describe_culprit(example);
    AUTO_STRBUF struct strbuf nodes = {0};
    hostlist_compress(&nodes, (const char *const *)bug->nodes.items, bug->nodes.count);
    json_object *object = json_new_object();
    json_set_text(object, "signature", example->signature);
    json_set_int(object, "count", bug->crashes);
    json_set_int(object, "job_count", bug->jobs);
    json_set_int(object, "user_count", bug->users);
    json_set_uint(object, "node_count", bug->nodes.count);
    json_set_text(object, "nodes", nodes.data);
    json_set_text(object, "first_seen", time_of(example->time_us).text);
    json_set_text(object, "last_seen", time_of(bug->last_us).text);
    json_set_int(object, "last_job_id", bug->last_job_id);
    json_set_int(object, "core_bytes", bug->core_bytes);
    json_set_int(object, "remote_core_bytes", bug->remote_core_bytes);
    json_set_text(object, "cause", record_cause_names[example->cause]);
    json_set_text(object, "signal", example->signal);
    json_set_text(object, "program", describe_program(example));
    json_set_text(object, "function", culprit ? culprit->function : NULL);
    return object;
}

static void print_json(const struct tally *tally)
{
    AUTO_JSON json_object *head = json_new_document(OUTPUT_SCHEMA_VERSION);
    json_set_int(head, "crash_count", tally->crashes);
    json_set_int(head, "job_count", tally->jobs);
    json_set_int(head, "core_bytes", tally->core_bytes);
    json_set_int(head, "remote_core_bytes", tally->remote_core_bytes);
    json_object *suspects = json_set(head, "suspect_nodes", json_new_array());
    VECTOR_FOREACH(node, &tally->suspects) {
        json_object *object = json_append(suspects, json_new_object());
        json_set_text(object, "node", node->name);
        json_set_int(object, "crash_count", node->crashes);
        json_set_int(object, "job_count", node->jobs);
        json_set_int(object, "user_count", node->users);
    }
    struct json_stream stream;
    json_stream_begin(&stream, stdout, head, "signatures");
    VECTOR_FOREACH(bug, &tally->bugs)
        json_stream_add(&stream, bug_to_json(bug));
    json_stream_end(&stream, NULL);
}

int summary_main(struct options *options)
{
    output_default_start(&options->filter,
                         options->monitoring || options->prometheus ? METRICS_DAYS : DEFAULT_DAYS);
    struct error error;
    AUTO(tally_free)
    struct tally tally = {.only_counts_bugs =
                              options->monitoring || (options->prometheus && !options->json)};
    if (tally_read(&tally, options, &error) < 0 ||
        (options->prometheus && metrics_write_prometheus(&tally, options, &error) < 0))
        return output_failure(options, &error);
    if (options->monitoring)
        return metrics_print_status(&tally, options);
    if (options->json)
        print_json(&tally);
    else if (!options->prometheus)
        print_table(&tally, options);
    return STATUS_OK;
}
