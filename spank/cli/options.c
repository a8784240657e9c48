// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/options.h"

#include <string.h>

#include "spank/cli/query/timespec.h"

static int set_time(const struct option_row *row, const char *text, void *member,
                    struct error *error)
{
    (void)row;
    int64_t seconds = 0;
    if (timespec_parse(text, time(NULL), &seconds, error) < 0)
        return -1;
    *(int64_t *)member = MIN(MAX(seconds, 0), RECORD_LATEST_SECONDS);
    return 0;
}

// The unit is not optional: "90" meant as days would remove everything.
static int set_age(const struct option_row *row, const char *text, void *member,
                   struct error *error)
{
    AUTO_FREE char *ago = xasprintf("now-%s", text);
    if (!text[strspn(text, "0123456789")] || set_time(row, ago, member, NULL) < 0)
        return error_set(error, "\"%s\" is not an age, such as 90days, 12weeks or 36hours", text);
    return 0;
}

#define DEFINE_FILTER_SETTER(list)                                                      \
    static int set_##list(const struct option_row *row, const char *text, void *filter, \
                          struct error *error)                                          \
    {                                                                                   \
        (void)row;                                                                      \
        return filter_add_##list(filter, text, error);                                  \
    }

DEFINE_FILTER_SETTER(jobs)
DEFINE_FILTER_SETTER(users)
DEFINE_FILTER_SETTER(nodes)
DEFINE_FILTER_SETTER(clusters)
DEFINE_FILTER_SETTER(ranks)
DEFINE_FILTER_SETTER(signals)
DEFINE_FILTER_SETTER(causes)
DEFINE_FILTER_SETTER(kinds)
DEFINE_FILTER_SETTER(signatures)

#define CALLS(member, setter) OPTION_CALLS(struct options, member, setter)
#define FILTER(setter) CALLS(filter, setter)
#define FLAG(member) OPTION_FLAG(struct options, member)
#define TEXT(member) OPTION_TEXT(struct options, member), .least = 1
#define NUMBER(member) OPTION_NUMBER(struct options, member, 0, INT32_MAX)

const struct option_row options_table[] = {
    {"dir", 0, "DIR", "the store (default: dir= in plugstack.conf)", TEXT(settings.dir)},
    {"jobs", 'j', "LIST", "only these jobs or steps, such as 12,13.0,14.batch,15_[1-3],16+1",
     FILTER(set_jobs), .family = TAKES_FILTERS},
    {"user", 'u', "LIST", "only these users, by name or id", FILTER(set_users),
     .family = TAKES_FILTERS},
    {"allusers", 'a', NULL, "all users whose records you may read (the default)", FLAG(all_users),
     .family = TAKES_FILTERS},
    {"nodelist", 'N', "NODES", "only these nodes, such as cn[1-4]", FILTER(set_nodes),
     .family = TAKES_FILTERS},
    {"clusters", 'M', "LIST", "only these clusters, if several share the store",
     FILTER(set_clusters), .family = TAKES_FILTERS},
    {"starttime", 'S', "TIME",
     "only crashes since this time, such as 2024-03-01T03:00, today or now-2days",
     CALLS(filter.since, set_time), .family = TAKES_FILTERS},
    {"endtime", 'E', "TIME", "only crashes until this time", CALLS(filter.until, set_time),
     .family = TAKES_FILTERS},
    {"rank", 0, "LIST", "only these ranks or task numbers", FILTER(set_ranks),
     .family = TAKES_FILTERS},
    {"signal", 0, "LIST", "only these signals, such as SEGV,SIGABRT,7", FILTER(set_signals),
     .family = TAKES_FILTERS},
    {"cause", 0, "LIST", "only these causes, such as null-pointer,abort", FILTER(set_causes),
     .family = TAKES_FILTERS},
    {"signature", 0, "LIST", "only these signatures, as summary shows them", FILTER(set_signatures),
     .family = TAKES_FILTERS},
    {"kind", 0, "LIST", "these kinds of record: crash, failure, stack or all", FILTER(set_kinds),
     .family = TAKES_KIND},
    {"duplicates", 'D', NULL, "also show earlier jobs that had the same id", FLAG(duplicates),
     .family = TAKES_DUPLICATES},
    {"format", 'o', "FIELDS", "the columns to show", TEXT(format), .family = TAKES_FORMAT},
    {"helpformat", 'e', NULL, "list the fields that --format takes", FLAG(help_format),
     .family = TAKES_FORMAT},
    {"noheader", 'n', NULL, "leave out the line of titles", FLAG(no_header), .family = TAKES_TABLE},
    {"parsable", 'p', NULL, "end each field with |", FLAG(parsable), .family = TAKES_TABLE},
    {"parsable2", 'P', NULL, "separate the fields with |", FLAG(parsable2), .family = TAKES_TABLE},
    {"json", 0, NULL, "print the result as JSON", FLAG(json), .family = TAKES_JSON},
    {"monitoring", 0, NULL, "print it as a Nagios or Icinga plugin does", FLAG(monitoring),
     .family = TAKES_MONITORING},
    {"warning", 'w', "N", "WARNING if more than N jobs had a crash", NUMBER(warning),
     .family = TAKES_MONITORING},
    {"critical", 'c', "N", "CRITICAL if more than N jobs had a crash", NUMBER(critical),
     .family = TAKES_MONITORING},
    {"prometheus", 0, "FILE", "write metrics for node_exporter to FILE", TEXT(prometheus),
     .family = TAKES_PROMETHEUS},
    {"timeout", 't', "SECONDS", "give up on a hung store after this long", NUMBER(timeout),
     .family = TAKES_TIMEOUT},
    {"core", 0, "FILE", "use this core, if you have fetched or moved it", TEXT(core),
     .family = TAKES_DEBUGGER},
    {"executable", 0, "FILE", "use this program, if it has been moved", TEXT(executable),
     .family = TAKES_DEBUGGER},
    {"max-age", 0, "AGE", "remove records older than this, such as 90days", CALLS(before, set_age),
     .family = TAKES_LIMITS},
    {"max-size", 0, "SIZE",
     "remove the oldest records until the rest fit in this size, such as 10G",
     OPTION_SIZE(struct options, max_size), .family = TAKES_LIMITS},
    {"dry-run", 0, NULL, "only say what would be done", FLAG(dry_run), .family = TAKES_DRY_RUN},
    {"owner", 0, "USER", "the store's owner (default: owner= in plugstack.conf)",
     TEXT(settings.owner), .family = TAKES_OWNER},
    {"group", 0, "GROUP", "the group that may read every record (default: slurm-crashlog)",
     TEXT(group), .family = TAKES_GROUP},
    {"spool", 0, "DIR", "the node's spool (default: spool= in plugstack.conf)",
     TEXT(settings.spool), .family = TAKES_SPOOL},
    {"adopt", 0, NULL, "also deliver the records that were meant for an earlier dir=", FLAG(adopt),
     .family = TAKES_ADOPT},
    {"node-only", 0, NULL, "do not check the store", FLAG(node_only), .family = TAKES_NODE_ONLY},
    {"self-test", 0, NULL, "also run a small job that crashes, and look for its record",
     FLAG(self_test), .family = TAKES_SELF_TEST},
    {"crash", FLAG(crashes), .family = TAKES_SELF_TEST},
    {"verbose", 'v', NULL, "show more detail", FLAG(verbose)},
    {0},
};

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
    struct command_line *line = &options->line;
    if (command_line_parse(line, options_table, families, options, argc, argv, error) < 0)
        return -1;
    const size_t jobs = families & TAKES_DEBUGGER || options->self_test ? line->count_before_dashes
                                                                        : line->operand_count;
    if (jobs && !(families & TAKES_JOB))
        return error_set(error, "unexpected argument: %s", line->operands[0]);
    for (size_t i = 0; i < jobs; i++)
        if (filter_add_jobs(&options->filter, line->operands[i], error) < 0)
            return -1;
    options->passed_arguments = line->operands + jobs;
    return check_together(options, error);
}

void options_free(struct options *options)
{
    plugstack_free(&options->plugstack);
    filter_free(&options->filter);
}

enum table_style options_table_style(const struct options *options)
{
    return options->parsable2  ? TABLE_PARSABLE2
           : options->parsable ? TABLE_PARSABLE
                               : TABLE_ALIGNED;
}
