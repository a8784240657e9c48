// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog list: one row, or one JSON element, for each crash.
#include <string.h>

#include "lib/term.h"
#include "lib/timestamp.h"
#include "spank/cli/columns.h"
#include "spank/cli/commands.h"
#include "spank/cli/output.h"
#include "spank/cli/query/source.h"
#include "spank/cli/runs.h"

struct listing {
    const struct options *options;
    VECTOR(struct column) columns;
    VECTOR(struct table_column) titles;
    struct table *table;
    struct json_stream stream;
    size_t rows;
};

static void listing_free(struct listing *listing)
{
    VECTOR_FREE(&listing->columns);
    VECTOR_FREE(&listing->titles);
}

static int choose_columns(struct listing *listing, const char *usual, struct error *error)
{
    AUTO_FREE char *names = xstrdup(listing->options->format ? listing->options->format : usual);
    for (char *rest = names, *name; (name = strsep(&rest, ","));) {
        // sacct's widths are accepted and not needed: no value is ever cut.
        name[strcspn(name, "%")] = '\0';
        const bool all = strcasecmp(name, "all") == 0;
        const struct column *first = all ? columns : columns_find(name);
        if (!first)
            return error_set(error, "no such field: '%s' (see --helpformat)", name);
        for (size_t i = 0; i < (all ? column_count : 1); i++) {
            VECTOR_PUSH(&listing->columns, first[i]);
            VECTOR_PUSH(&listing->titles,
                        (struct table_column){first[i].name, columns_is_numeric(&first[i])});
        }
    }
    return 0;
}

// Output starts late, so that a store which cannot be opened leaves stdout empty.
static void begin_output(struct listing *listing)
{
    const struct options *options = listing->options;
    if (options->json) {
        AUTO_JSON json_object *head = json_new_document(OUTPUT_SCHEMA_VERSION);
        json_stream_begin(&listing->stream, stdout, head, "crashes");
    } else {
        listing->table = table_begin(stdout, options_table_style(options), !options->no_header,
                                     listing->titles.items, listing->titles.count);
    }
}

static void end_output(struct listing *listing)
{
    if (listing->table)
        table_end(listing->table);
    else
        json_stream_end(&listing->stream, NULL);
}

static void add_row(struct listing *listing, const struct record *record)
{
    if (listing->rows++ == 0)
        begin_output(listing);
    if (!listing->table) {
        json_stream_add(&listing->stream, output_crash(record));
        return;
    }
    AUTO_STRBUF struct strbuf cell = {0};
    VECTOR_FOREACH(column, &listing->columns) {
        strbuf_truncate(&cell, 0);
        column->write(&cell, record, column->offset);
        table_text(listing->table, cell.data);
    }
}

static void add_found(const struct source *source, struct record *record)
{
    add_row(source->context, record);
}

static int list_period(struct listing *listing, struct error *error)
{
    const struct options *options = listing->options;
    struct source source = {.dir = options->settings.dir,
                            .filter = &options->filter,
                            .visit = add_found,
                            .context = listing};
    if (choose_columns(listing, COLUMNS_DEFAULT, error) < 0 || source_read(&source, error) < 0)
        return -1;
    if (!listing->rows && isatty(STDOUT_FILENO))
        term_message("there are no crashes%s since %s. Give --starttime to look further back.",
                     source.own_only ? " of yours" : "",
                     timestamp_format(options->filter.since).text);
    return 0;
}

static int list_jobs(struct listing *listing, struct error *error)
{
    AUTO_RUNS struct runs runs = {0};
    if (runs_load(&runs, listing->options, error) < 0)
        return -1;
    // Only for people: a script must be able to count on its columns.
    bool requeued = false;
    VECTOR_FOREACH(run, &runs.list)
        requeued |= run->records->restart_count > 0 &&
                    options_table_style(listing->options) == TABLE_ALIGNED;
    if (choose_columns(listing, requeued ? COLUMNS_DEFAULT ",Restarts" : COLUMNS_DEFAULT, error) <
        0)
        return -1;
    VECTOR_FOREACH(run, &runs.list)
        for (size_t i = 0; i < run->count; i++)
            add_row(listing, &run->records[i]);
    return 0;
}

int list_main(struct options *options)
{
    if (options->help_format) {
        for (size_t i = 0; i < column_count; i++)
            puts(columns[i].name);
        return STATUS_OK;
    }
    output_default_start(&options->filter, DEFAULT_DAYS);
    AUTO(listing_free) struct listing listing = {.options = options};
    struct error error;
    const bool failed =
        (options->filter.jobs.count ? list_jobs : list_period)(&listing, &error) < 0;
    if (!failed && !listing.rows)
        begin_output(&listing);
    if (!failed || listing.rows)
        end_output(&listing);
    return failed ? output_failure(options, &error) : STATUS_OK;
}
