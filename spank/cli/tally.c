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

// What is counted once for each bug, node or tally.
enum pairing {
    JOB = 1,
    BUG_JOB,
    BUG_USER,
    BUG_NODE,
    NODE_JOB,
    NODE_USER, // and those that follow, for the user's next jobs there
};

// Job and user ids have 32 bits.
static bool is_first(struct tally *tally, unsigned pairing, size_t index, int64_t id)
{
    return number_set_add(&tally->seen,
                          (uint64_t)pairing << 60 | (uint64_t)index << 32 | (uint32_t)id);
}

static size_t find_bug(struct tally *tally, const struct source *source,
                       const struct record *record)
{
    size_t *place = record->signature
                        ? keymap_at(&tally->places, "signature %s", record->signature)
                        : keymap_at(&tally->places, "unsigned %d %s %s", record->cause,
                                    record->signal ? record->signal : "", describe_program(record));
    if (*place)
        return *place - 1;
    *place = ++tally->bug_count;
    if (!tally->only_counts_bugs) {
        struct bug bug = {0};
        if (record_parse(&bug.example, source->text, source->length, NULL) < 0) {
            record_free(&bug.example);
            record_parse_head(&bug.example, source->text, source->length, NULL);
        }
        VECTOR_PUSH(&tally->bugs, bug);
    }
    return *place - 1;
}

static size_t find_node(struct tally *tally, const char *name)
{
    size_t *place = keymap_at(&tally->places, "node %s", name);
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
    const int64_t remote = status == CORE_REMOTE ? bytes : 0;
    const int64_t present = status == CORE_PRESENT || status == CORE_TRUNCATED ? bytes : 0;
    tally->remote_core_bytes += remote;
    tally->core_bytes += present;
    if (bug) {
        bug->remote_core_bytes += remote;
        bug->core_bytes += present;
    }
}

static void count_for_node(struct tally *tally, size_t index, const struct record *record)
{
    struct node_tally *node = &tally->nodes.items[index];
    node->crashes += record->count;
    if (record->cause == CAUSE_OUT_OF_MEMORY || record->cause == CAUSE_KILLED ||
        !is_first(tally, NODE_JOB, index, record->job_id))
        return;
    unsigned earlier_jobs = 0;
    while (earlier_jobs < JOBS_COUNTED_PER_USER &&
           !is_first(tally, NODE_USER + earlier_jobs, index, record->user_id))
        earlier_jobs++;
    node->jobs++;
    node->users += !earlier_jobs;
    node->weight += earlier_jobs < JOBS_COUNTED_PER_USER;
}

static void count_for_bug(struct tally *tally, size_t index, size_t node_index,
                          const struct record *record)
{
    struct bug *bug = &tally->bugs.items[index];
    bug->crashes += record->count;
    bug->last_us = record->time_us;
    bug->last_job_id = record->job_id;
    bug->jobs += is_first(tally, BUG_JOB, index, record->job_id);
    bug->users += is_first(tally, BUG_USER, index, record->user_id);
    if (is_first(tally, BUG_NODE, index, (int64_t)node_index))
        VECTOR_PUSH(&bug->nodes, xstrdup(record->node));
}

static void count_record(const struct source *source, struct record *record)
{
    struct tally *tally = source->context;
    const size_t bug_index = find_bug(tally, source, record);
    const size_t node_index = find_node(tally, record->node);
    tally->crashes += record->count;
    tally->crashes_by_cause[record->cause] += record->count;
    tally->jobs += is_first(tally, JOB, 0, record->job_id);
    if (!tally->only_counts_bugs)
        count_for_bug(tally, bug_index, node_index, record);
    count_core(tally, tally->only_counts_bugs ? NULL : &tally->bugs.items[bug_index], record);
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
    keymap_free(&tally->places);
    number_set_free(&tally->seen);
}

char *tally_describe_suspect(const struct node_tally *node)
{
    return xasprintf("%s is suspect: %" PRId64 " jobs of %" PRId64
                     " different users crashed there, far more than on other nodes",
                     node->name, node->jobs, node->users);
}
