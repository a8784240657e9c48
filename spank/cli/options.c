// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/options.h"

#include <getopt.h>
#include <string.h>

#include "lib/number.h"
#include "lib/strbuf.h"
#include "spank/cli/query/timespec.h"

enum value_kind {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_NUMBER,
    VALUE_SIZE,
    VALUE_TIME,
    VALUE_AGE,
    VALUE_FILTER,
};

struct option_row {
    const char *name;
    char letter;
    enum option_family family;
    const char *value_name;
    const char *help;
    enum value_kind kind;
    size_t offset;
    int (*add)(struct filter *filter, const char *list, struct error *error);
};

#define SETS(value_kind, member) .kind = (value_kind), .offset = offsetof(struct options, member)
#define FLAG(member) SETS(VALUE_NONE, member)
#define ADDS(function) .kind = VALUE_FILTER, .add = (function)

static const struct option_row rows[] = {
    {"dir", 0, TAKES_ALWAYS, "DIR", "the store (default: dir= in plugstack.conf)",
     SETS(VALUE_TEXT, settings.dir)},
    {"jobs", 'j', TAKES_FILTERS, "LIST", "such as 12,13.0,14.batch,15_[1-3],16+1",
     ADDS(filter_add_jobs)},
    {"user", 'u', TAKES_FILTERS, "LIST", "names or ids", ADDS(filter_add_users)},
    {"allusers", 'a', TAKES_FILTERS, NULL, "all that you may see, as without it", FLAG(all_users)},
    {"nodelist", 'N', TAKES_FILTERS, "NODES", "such as cn[1-4]", ADDS(filter_add_nodes)},
    {"clusters", 'M', TAKES_FILTERS, "LIST", "in a store that clusters share",
     ADDS(filter_add_clusters)},
    {"starttime", 'S', TAKES_FILTERS, "TIME", "such as 2024-03-01T03:00, today or now-2days",
     SETS(VALUE_TIME, filter.since)},
    {"endtime", 'E', TAKES_FILTERS, "TIME", "likewise", SETS(VALUE_TIME, filter.until)},
    {"rank", 0, TAKES_FILTERS, "LIST", "MPI ranks or task numbers", ADDS(filter_add_ranks)},
    {"signal", 0, TAKES_FILTERS, "LIST", "such as SEGV,SIGABRT,7", ADDS(filter_add_signals)},
    {"cause", 0, TAKES_FILTERS, "LIST", "such as null-pointer,out-of-memory",
     ADDS(filter_add_causes)},
    {"signature", 0, TAKES_FILTERS, "LIST", "as summary shows them", ADDS(filter_add_signatures)},
    {"duplicates", 'D', TAKES_DUPLICATES, NULL, "also earlier jobs that had the same id",
     FLAG(duplicates)},
    {"format", 'o', TAKES_FORMAT, "FIELDS", "the columns to show", SETS(VALUE_TEXT, format)},
    {"helpformat", 'e', TAKES_FORMAT, NULL, "list the fields", FLAG(help_format)},
    {"noheader", 'n', TAKES_TABLE, NULL, "leave out the titles", FLAG(no_header)},
    {"parsable", 'p', TAKES_TABLE, NULL, "end each field with |", FLAG(parsable)},
    {"parsable2", 'P', TAKES_TABLE, NULL, "separate the fields with |", FLAG(parsable2)},
    {"json", 0, TAKES_JSON, NULL, "write JSON", FLAG(json)},
    {"monitoring", 0, TAKES_MONITORING, NULL, "act as a Monitoring Plugins check",
     FLAG(monitoring)},
    {"warning", 'w', TAKES_MONITORING, "N", "WARNING above N jobs with a crash",
     SETS(VALUE_NUMBER, warning)},
    {"critical", 'c', TAKES_MONITORING, "N", "CRITICAL above N jobs with a crash",
     SETS(VALUE_NUMBER, critical)},
    {"prometheus", 0, TAKES_MONITORING, "FILE", "replace FILE with metrics",
     SETS(VALUE_TEXT, prometheus)},
    {"timeout", 't', TAKES_TIMEOUT, "SECONDS", "give up on a hung store after this long",
     SETS(VALUE_NUMBER, timeout)},
    {"core", 0, TAKES_DEBUGGER, "FILE", "a core that you have fetched or moved",
     SETS(VALUE_TEXT, core)},
    {"executable", 0, TAKES_DEBUGGER, "FILE", "where the program is now",
     SETS(VALUE_TEXT, executable)},
    {"max-age", 0, TAKES_LIMITS, "AGE", "remove what is older, such as 90days",
     SETS(VALUE_AGE, before)},
    {"max-size", 0, TAKES_LIMITS, "SIZE", "remove the oldest until the rest fit, such as 10G",
     SETS(VALUE_SIZE, max_size)},
    {"dry-run", 0, TAKES_DRY_RUN, NULL, "only say what would be done", FLAG(dry_run)},
    {"owner", 0, TAKES_OWNER, "USER", "the store's owner (default: owner= in plugstack.conf)",
     SETS(VALUE_TEXT, settings.owner)},
    {"group", 0, TAKES_GROUP, "GROUP", "may read every record (default: slurm-crashlog)",
     SETS(VALUE_TEXT, group)},
    {"spool", 0, TAKES_SPOOL, "DIR", "the node's spool (default: spool= in plugstack.conf)",
     SETS(VALUE_TEXT, settings.spool)},
    {"adopt", 0, TAKES_ADOPT, NULL, "also deliver what waits for an earlier dir=", FLAG(adopt)},
    {"node-only", 0, TAKES_NODE_ONLY, NULL, "leave the store unchecked", FLAG(node_only)},
    {"verbose", 'v', TAKES_ALWAYS, NULL, "say more", FLAG(verbose)},
    {"help", 'h', TAKES_ALWAYS, NULL, "show this help", FLAG(help)},
    {"version", 'V', TAKES_ALWAYS, NULL, "show the version", FLAG(version)},
};

enum {
    OPERAND = 1, // what getopt gives for one, when its list starts with "-"
    FIRST_LONG_CODE = 256
};

static int code_of(const struct option_row *row)
{
    return row->letter ? row->letter : FIRST_LONG_CODE + (int)(row - rows);
}

static int parse_number(const struct option_row *row, const char *text, int64_t *value,
                        struct error *error)
{
    uint64_t number;
    const bool is_size = row->kind == VALUE_SIZE;
    if (!(is_size ? number_parse_size(text, &number) : number_parse(text, INT32_MAX, &number)))
        return error_set(error, "not a %s: %s", is_size ? "size" : "number", text);
    *value = (int64_t)MIN(number, INT64_MAX);
    return 0;
}

static int parse_time(const struct option_row *row, const char *text, int64_t *value,
                      struct error *error)
{
    if (row->kind == VALUE_AGE) {
        // The unit is not optional: "90" meant as days would remove everything.
        AUTO_FREE char *ago = xasprintf("now-%s", text);
        if (!text[strspn(text, "0123456789")] || timespec_parse(ago, time(NULL), value, NULL) < 0)
            return error_set(error, "not an age: %s (try 90days, 12weeks or 36hours)", text);
    } else if (timespec_parse(text, time(NULL), value, error) < 0) {
        return -1;
    }
    *value = MIN(MAX(*value, 0), RECORD_LATEST_SECONDS);
    return 0;
}

static int apply(struct options *options, const struct option_row *row, const char *text,
                 struct error *error)
{
    void *member = (char *)options + row->offset;
    switch (row->kind) {
    case VALUE_NONE:
        *(bool *)member = true;
        break;
    case VALUE_TEXT:
        *(const char **)member = text;
        return *text ? 0 : error_set(error, "the value is empty");
    case VALUE_NUMBER:
    case VALUE_SIZE:
        return parse_number(row, text, member, error);
    case VALUE_TIME:
    case VALUE_AGE:
        return parse_time(row, text, member, error);
    case VALUE_FILTER:
        return row->add(&options->filter, text, error);
    }
    return 0;
}

static int take_operand(struct options *options, unsigned families, const char *text,
                        struct error *error)
{
    if (!(families & TAKES_JOB))
        return error_set(error, "unexpected argument: %s", text);
    return filter_add_jobs(&options->filter, text, error);
}

static int take_option(struct options *options, int code, const char *typed, struct error *error)
{
    for (const struct option_row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
        if (code_of(row) == code)
            return apply(options, row, optarg, error) < 0 ? error_prefix(error, "--%s", row->name)
                                                          : 0;
    if (code == ':')
        return error_set(error, "%s needs a value", typed);
    if (optopt > 0 && optopt < FIRST_LONG_CODE && strncmp(typed, "--", 2) != 0)
        return error_set(error, "no such option here: -%c", optopt);
    return error_set(error, "no such option here: %s", typed);
}

static void describe_to_getopt(unsigned families, struct option *longs, struct strbuf *letters)
{
    strbuf_puts(letters, "-:");
    for (const struct option_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
        if (!(row->family & (families | TAKES_ALWAYS)))
            continue;
        *longs++ = (struct option){row->name, row->value_name != NULL, NULL, code_of(row)};
        if (row->letter)
            strbuf_printf(letters, "%c%s", row->letter, row->value_name ? ":" : "");
    }
}

static void set_defaults(struct options *options)
{
    *options = (struct options){
        .plugstack = plugstack_find(),
        .settings = STORE_SETTINGS_DEFAULT,
        .filter = FILTER_INIT,
        .warning = RECORD_UNKNOWN,
        .critical = RECORD_UNKNOWN,
        .timeout = RECORD_UNKNOWN,
        .before = RECORD_UNKNOWN,
        .max_size = RECORD_UNKNOWN,
    };
    // A bad word is passed over, as the plugin passes over it; doctor reports it.
    VECTOR_FOREACH(word, &options->plugstack.words)
        settings_apply(&options->settings, *word, NULL);
}

static int check_together(const struct options *options, struct error *error)
{
    const struct filter *filter = &options->filter;
    if (filter->until >= 0 && filter->since > filter->until)
        return error_set(error, "--starttime is after --endtime");
    if (options->json + options->monitoring + (options->parsable || options->parsable2) > 1)
        return error_set(error, "choose one of --json, --parsable and --monitoring");
    return 0;
}

int options_parse(struct options *options, int argc, char **argv, unsigned families,
                  struct error *error)
{
    set_defaults(options);
    struct option longs[ARRAY_SIZE(rows) + 1] = {0};
    AUTO_STRBUF struct strbuf letters = {0};
    describe_to_getopt(families, longs, &letters);
    for (int code; (code = getopt_long(argc, argv, letters.data, longs, NULL)) != -1;)
        if ((code == OPERAND ? take_operand(options, families, optarg, error)
                             : take_option(options, code, argv[optind - 1], error)) < 0)
            return -1;
    options->debugger_arguments = argv + optind;
    for (int i = optind; i < argc && !(families & TAKES_DEBUGGER); i++)
        if (take_operand(options, families, argv[i], error) < 0)
            return -1;
    return check_together(options, error);
}

void options_free(struct options *options)
{
    plugstack_free(&options->plugstack);
    filter_free(&options->filter);
}

bool options_value_follows(const char *argument)
{
    for (const struct option_row *row = rows; argument[0] == '-' && row < rows + ARRAY_SIZE(rows);
         row++) {
        const bool is_short = row->letter && argument[1] == row->letter && !argument[2];
        if (is_short || (argument[1] == '-' && strcmp(argument + 2, row->name) == 0))
            return row->value_name != NULL;
    }
    return false;
}

void options_print_help(unsigned families)
{
    for (const struct option_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
        if (!(row->family & (families | TAKES_ALWAYS)))
            continue;
        AUTO_FREE char *name = xasprintf("--%s%s%s", row->name, row->value_name ? "=" : "",
                                         row->value_name ? row->value_name : "");
        if (row->letter)
            printf("  -%c, %-18s %s\n", row->letter, name, row->help);
        else
            printf("      %-18s %s\n", name, row->help);
    }
}

enum table_style options_table_style(const struct options *options)
{
    return options->parsable2  ? TABLE_PARSABLE2
           : options->parsable ? TABLE_PARSABLE
                               : TABLE_ALIGNED;
}
