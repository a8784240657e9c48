// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/tally.h"

#include <math.h>
#include <string.h>

#include "spank/cli/query/source.h"
#include "spank/record/core.h"
#include "spank/record/describe.h"

// What makes a node suspect. docs/crash-store.md explains the rule.
enum {
    JOBS_COUNTED_PER_USER = 3,
    SUSPECT_LEAST_WEIGHT = 5, // which takes two users
    SUSPECT_RATIO = 4,
};
#define SUSPECT_FALSE_ALARMS 0.05

static bool is_first(size_t *times)
{
    return (*times)++ == 0;
}

static size_t find_bug(struct tally *tally, const struct source *source,
                       const struct record *record)
{
    size_t *place = record->signature
                        ? keymap_at(&tally->seen, "signature %s", record->signature)
                        : keymap_at(&tally->seen, "unsigned %d %s %s", record->cause,
                                    record->signal ? record->signal : "", describe_program(record));
    if (!*place) {
        struct bug bug = {0};
        if (record_parse(&bug.example, source->text, source->length, NULL) < 0) {
            record_free(&bug.example);
            record_parse_head(&bug.example, source->text, source->length, NULL);
        }
        VECTOR_PUSH(&tally->bugs, bug);
        *place = tally->bugs.count;
    }
    return *place - 1;
}

static size_t find_node(struct tally *tally, const char *name)
{
    size_t *place = keymap_at(&tally->seen, "node %s", name);
    if (!*place) {
        VECTOR_PUSH(&tally->nodes, (struct node_tally){.name = xstrdup(name)});
        *place = tally->nodes.count;
    }
    return *place - 1;
}

static void count_core(struct tally *tally, struct bug *bug, const struct record *record)
{
    // The size is the user's word, and a sum of such must not overflow.
    const int64_t bytes = MIN(MAX(record->core.bytes, 0),
                              (INT64_MAX - tally->core_bytes - tally->remote_core_bytes) / 2);
    const enum core_status status = core_status_now(record);
    if (status == CORE_REMOTE) {
        bug->remote_core_bytes += bytes;
        tally->remote_core_bytes += bytes;
    } else if (status == CORE_PRESENT || status == CORE_TRUNCATED) {
        bug->core_bytes += bytes;
        tally->core_bytes += bytes;
    }
}

static void count_for_node(struct tally *tally, size_t index, const struct record *record)
{
    struct node_tally *node = &tally->nodes.items[index];
    node->crashes += record->count;
    if (record->cause == CAUSE_OUT_OF_MEMORY || record->cause == CAUSE_KILLED ||
        !is_first(keymap_at(&tally->seen, "nj%zx %" PRIx64, index, record->job_id)))
        return;
    size_t *users_jobs = keymap_at(&tally->seen, "nu%zx %" PRIx64, index, record->user_id);
    node->jobs++;
    node->users += is_first(users_jobs);
    node->weight += *users_jobs <= JOBS_COUNTED_PER_USER;
}

static void count_record(const struct source *source, struct record *record)
{
    struct tally *tally = source->context;
    const size_t bug_index = find_bug(tally, source, record);
    const size_t node_index = find_node(tally, record->node);
    tally->crashes += record->count;
    tally->crashes_by_cause[record->cause] += record->count;
    tally->jobs += is_first(keymap_at(&tally->seen, "j%" PRIx64, record->job_id));

    struct bug *bug = &tally->bugs.items[bug_index];
    bug->crashes += record->count;
    bug->last_us = record->time_us;
    bug->last_job_id = record->job_id;
    bug->jobs += is_first(keymap_at(&tally->seen, "bj%zx %" PRIx64, bug_index, record->job_id));
    bug->users += is_first(keymap_at(&tally->seen, "bu%zx %" PRIx64, bug_index, record->user_id));
    if (is_first(keymap_at(&tally->seen, "bn%zx %zx", bug_index, node_index)))
        VECTOR_PUSH(&bug->nodes, xstrdup(record->node));
    count_core(tally, bug, record);
    count_for_node(tally, node_index, record);
}

// An upper bound on the chance of `count` or more events where `mean`, a smaller number, are usual.
static double poisson_tail(int64_t count, double mean)
{
    const double events = (double)count;
    return exp(events * log(mean) - mean - lgamma(events + 1)) / (1 - mean / (events + 1));
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node_tally *a = left;
    const struct node_tally *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->name, b->name);
}

// Nodes without a crash are unknown here, which overstates what is usual and so errs on their side.
static void find_suspects(struct tally *tally)
{
    int64_t total = 0;
    VECTOR_FOREACH(node, &tally->nodes)
        total += node->weight;
    const double node_count = (double)tally->nodes.count;
    VECTOR_FOREACH(node, &tally->nodes) {
        const double others = (double)(total - node->weight) / MAX(node_count - 1, 1);
        const double usual = MAX(others, 1);
        if (node->weight >= SUSPECT_LEAST_WEIGHT && (double)node->weight >= SUSPECT_RATIO * usual &&
            poisson_tail(node->weight, usual) * node_count < SUSPECT_FALSE_ALARMS)
            VECTOR_PUSH(&tally->suspects, *node);
    }
    VECTOR_SORT(&tally->suspects, compare_nodes);
}

static int compare_bugs(const void *left, const void *right)
{
    const struct bug *a = left;
    const struct bug *b = right;
    if (a->jobs != b->jobs)
        return COMPARE(b->jobs, a->jobs);
    return a->crashes != b->crashes ? COMPARE(b->crashes, a->crashes)
                                    : COMPARE(b->last_us, a->last_us);
}

int tally_read(struct tally *tally, const struct options *options, struct error *error)
{
    struct source source = {.dir = options->settings.dir,
                            .filter = &options->filter,
                            .heads_only = true,
                            .visit = count_record,
                            .context = tally};
    if (source_read(&source, error) < 0)
        return -1;
    tally->skipped = source.skipped;
    VECTOR_SORT(&tally->bugs, compare_bugs);
    // One node has no others to be compared with, if the options chose it.
    if (options->filter.nodes.count != 1)
        find_suspects(tally);
    return 0;
}

void tally_free(struct tally *tally)
{
    VECTOR_FOREACH(bug, &tally->bugs) {
        record_free(&bug->example);
        record_strings_free(&bug->nodes);
    }
    VECTOR_FOREACH(node, &tally->nodes)
        free(node->name);
    VECTOR_FREE(&tally->bugs);
    VECTOR_FREE(&tally->nodes);
    VECTOR_FREE(&tally->suspects);
    keymap_free(&tally->seen);
}

char *tally_describe_suspect(const struct node_tally *node)
{
    return xasprintf("%s is suspect: %" PRId64 " jobs of %" PRId64
                     " different users crashed there, far more than on other nodes",
                     node->name, node->jobs, node->users);
}
