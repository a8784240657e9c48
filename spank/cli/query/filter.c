// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/query/filter.h"

#include <string.h>

#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "lib/strbuf.h"
#include "lib/user.h"
#include "spank/record/ranges.h"
#include "spank/record/signals.h"

typedef int item_parser(struct filter *filter, const char *item, struct error *error);

// Splits at the commas that are outside brackets.
static int each_item(struct filter *filter, const char *list, item_parser *parse,
                     struct error *error)
{
    for (const char *start = list;;) {
        const char *end = start;
        for (bool bracketed = false; *end && (bracketed || *end != ','); end++)
            bracketed = *end == '[' || (bracketed && *end != ']');
        if (end == start)
            return error_set(error, "an item of '%s' is empty", list);
        AUTO_FREE char *item = xstrndup(start, (size_t)(end - start));
        if (parse(filter, item, error) < 0)
            return -1;
        if (!*end)
            return 0;
        start = end + 1;
    }
}

static bool scan_number(const char **cursor, int64_t *number)
{
    uint64_t value;
    if (!number_scan(cursor, UINT32_MAX, &value))
        return false;
    *number = (int64_t)value;
    return true;
}

static bool is_step(const char *text)
{
    uint64_t number;
    return number_parse(text, UINT32_MAX, &number) || strcmp(text, "batch") == 0 ||
           strcmp(text, "extern") == 0 || strcmp(text, "interactive") == 0;
}

static void push_job(struct filter *filter, struct job_choice choice)
{
    choice.step = xstrdup(choice.step);
    VECTOR_PUSH(&filter->jobs, choice);
}

// "7" or "[1-3,7]"; each range becomes a choice of its own.
static bool push_tasks(struct filter *filter, struct job_choice choice, const char *text)
{
    const bool bracketed = *text == '[';
    for (text += bracketed;; text++) {
        if (!scan_number(&text, &choice.first_task))
            return false;
        choice.last_task = choice.first_task;
        if (*text == '-' && (text++, !scan_number(&text, &choice.last_task)))
            return false;
        push_job(filter, choice);
        if (*text != ',')
            return choice.first_task <= choice.last_task && strcmp(text, bracketed ? "]" : "") == 0;
    }
}

static int parse_job(struct filter *filter, const char *item, struct error *error)
{
    AUTO_FREE char *copy = xstrdup(item);
    char *step = copy;
    const char *text = strsep(&step, ".");
    int64_t id = 0;
    bool valid = scan_number(&text, &id) && id > 0 && (!step || is_step(step));
    struct job_choice choice = {(uint32_t)id, RECORD_UNKNOWN, RECORD_UNKNOWN, RECORD_UNKNOWN, step};
    if (valid && *text == '_') {
        valid = push_tasks(filter, choice, text + 1);
    } else if (valid) {
        valid = (*text != '+' || (text++, scan_number(&text, &choice.het_offset))) && !*text;
        push_job(filter, choice);
    }
    if (!valid)
        return error_set(error, "not a job: %s (try 12, 12.0, 12.batch, 12_3 or 12+1)", item);
    return 0;
}

static int parse_user(struct filter *filter, const char *item, struct error *error)
{
    uid_t uid;
    if (user_parse(item, &uid, error) < 0)
        return -1;
    VECTOR_PUSH(&filter->users, uid);
    return 0;
}

static int parse_rank(struct filter *filter, const char *item, struct error *error)
{
    uint64_t rank;
    if (!number_parse(item, UINT32_MAX, &rank))
        return error_set(error, "not a rank: %s", item);
    VECTOR_PUSH(&filter->ranks, (int64_t)rank);
    return 0;
}

static int parse_cluster(struct filter *filter, const char *item, struct error *error)
{
    (void)error;
    VECTOR_PUSH(&filter->clusters, xstrdup(item));
    return 0;
}

static int parse_signal(struct filter *filter, const char *item, struct error *error)
{
    const int number = signals_parse(item);
    if (!number)
        return error_set(error, "not a signal: %s (try SEGV, SIGABRT or 11)", item);
    VECTOR_PUSH(&filter->signals, signals_name(number));
    return 0;
}

static int parse_cause(struct filter *filter, const char *item, struct error *error)
{
    AUTO_STRBUF struct strbuf known = {0};
    for (size_t i = 0; i < CAUSE_COUNT; i++) {
        if (strcasecmp(item, record_cause_names[i]) == 0) {
            VECTOR_PUSH(&filter->causes, xstrdup(record_cause_names[i]));
            return 0;
        }
        strbuf_separate(&known, ", ");
        strbuf_puts(&known, record_cause_names[i]);
    }
    return error_set(error, "not a cause: %s (one of %s)", item, known.data);
}

static int parse_kind(struct filter *filter, const char *item, struct error *error)
{
    unsigned kinds = strcasecmp(item, "all") == 0 ? FILTER_ALL_KINDS : 0;
    for (size_t i = 0; i < KIND_COUNT; i++)
        kinds |= (unsigned)(strcasecmp(item, record_kind_names[i]) == 0) << i;
    filter->kinds |= kinds;
    return kinds ? 0 : error_set(error, "not a kind: %s (one of crash, failure, stack, all)", item);
}

static int parse_signature(struct filter *filter, const char *item, struct error *error)
{
    (void)error;
    VECTOR_PUSH(&filter->signatures, xstrdup(item));
    return 0;
}

int filter_add_jobs(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_job, error);
}

int filter_add_users(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_user, error);
}

int filter_add_ranks(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_rank, error);
}

int filter_add_clusters(struct filter *filter, const char *list, struct error *error)
{
    return strcmp(list, "all") == 0 ? 0 : each_item(filter, list, parse_cluster, error);
}

int filter_add_signals(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_signal, error);
}

int filter_add_causes(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_cause, error);
}

int filter_add_kinds(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_kind, error);
}

int filter_add_signatures(struct filter *filter, const char *list, struct error *error)
{
    return each_item(filter, list, parse_signature, error);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool push_node(const char *node, void *nodes)
{
    VECTOR_PUSH((struct record_strings *)nodes, xstrdup(node));
    return true;
}

int filter_add_nodes(struct filter *filter, const char *list, struct error *error)
{
    if (hostlist_each(list, push_node, &filter->nodes, error) < 0)
        return -1;
    VECTOR_SORT(&filter->nodes, compare_texts);
    return filter->nodes.count ? 0 : error_set(error, "the list is empty");
}

static bool is_chosen(const struct job_choice *choice, const struct record *record)
{
    if (choice->step && strcmp(choice->step, record->step_id) != 0)
        return false;
    if (choice->first_task >= 0)
        return record->array_job_id == choice->id && record->array_task_id >= choice->first_task &&
               record->array_task_id <= choice->last_task;
    if (choice->het_offset >= 0)
        return record->het_job_id == choice->id && record->het_job_offset == choice->het_offset;
    return record->job_id == choice->id || record_family_id(record) == choice->id;
}

static bool allows_text(const struct record_strings *wanted, const char *text)
{
    VECTOR_FOREACH(item, wanted)
        if (text && strcmp(*item, text) == 0)
            return true;
    return wanted->count == 0;
}

static bool allows_number(const int64_t *wanted, size_t count, int64_t number)
{
    for (size_t i = 0; i < count; i++)
        if (wanted[i] == number)
            return true;
    return count == 0;
}

static bool allows_rank(const struct filter *filter, const struct record *record)
{
    if (!filter->ranks.count)
        return true;
    AUTO(ranges_free) struct ranges ranks = {0};
    ranges_add_ranks(&ranks, record);
    VECTOR_FOREACH(wanted, &filter->ranks)
        if (ranges_contain(&ranks, *wanted))
            return true;
    return false;
}

bool filter_matches(const struct filter *filter, const struct record *record)
{
    bool job_matches = filter->jobs.count == 0;
    VECTOR_FOREACH(choice, &filter->jobs)
        job_matches = job_matches || is_chosen(choice, record);
    return job_matches && (filter->kinds ? filter->kinds : 1u << KIND_CRASH) >> record->kind & 1 &&
           allows_number(filter->users.items, filter->users.count, record->user_id) &&
           allows_rank(filter, record) &&
           (!filter->nodes.count || VECTOR_SEARCH(&filter->nodes, &record->node, compare_texts)) &&
           allows_text(&filter->clusters, record->cluster) &&
           allows_text(&filter->signals, record->signal) &&
           allows_text(&filter->causes, record_cause_names[record->cause]) &&
           allows_text(&filter->signatures, record->signature);
}

void filter_free(struct filter *filter)
{
    VECTOR_FOREACH(choice, &filter->jobs)
        free(choice->step);
    VECTOR_FREE(&filter->jobs);
    VECTOR_FREE(&filter->users);
    VECTOR_FREE(&filter->ranks);
    record_strings_free(&filter->nodes);
    record_strings_free(&filter->clusters);
    record_strings_free(&filter->signals);
    record_strings_free(&filter->causes);
    record_strings_free(&filter->signatures);
}
