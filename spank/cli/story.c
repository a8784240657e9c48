// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/story.h"

#include <inttypes.h>

#include "lib/term.h"
#include "lib/text.h"
#include "lib/user.h"
#include "spank/cli/commands.h"
#include "spank/cli/entry.h"
#include "spank/cli/output.h"
#include "spank/cli/tree.h"
#include "spank/record/describe.h"
#include "spank/record/whereabouts.h"

enum {
    USUAL_GROUPS = 10,
    USUAL_PLACES = 20
};

static int64_t count_crashes(const struct run *run)
{
    int64_t crashes = 0;
    for (size_t i = 0; i < run->count; i++)
        crashes += run->records[i].kind == KIND_CRASH ? run->records[i].count : 0;
    return crashes;
}

static void add_job_name(struct strbuf *out, const struct run *run)
{
    bool one_job = true;
    for (size_t i = 1; i < run->count; i++)
        one_job = one_job && run->records[i].job_id == run->records->job_id;
    if (one_job)
        describe_job(out, run->records);
    else
        strbuf_printf(out, "%" PRId64, record_family_id(run->records));
}

static void print_title(const struct run *run)
{
    const struct record *first = run->records;
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_puts(&line, run->superseded ? "An earlier job " : "Job ");
    add_job_name(&line, run);
    if (first->job_name)
        strbuf_printf(&line, " (%s)", first->job_name);
    strbuf_printf(&line, " of %s", user_name((uid_t)first->user_id));
    if (first->cluster)
        strbuf_printf(&line, " on %s", first->cluster);
    if (first->restart_count > 0)
        strbuf_printf(&line, ", after %" PRId64 " requeue%s", first->restart_count,
                      text_plural((size_t)first->restart_count));
    const int64_t crashes = count_crashes(run);
    const bool is_running = first->cause == CAUSE_REQUESTED;
    if (crashes)
        strbuf_printf(&line, ": %" PRId64 " crash%s", crashes, crashes == 1 ? "" : "es");
    else if (!is_running)
        strbuf_puts(&line, ": no crash");
    fputs(term_style(stdout, is_running ? TERM_BOLD : TERM_RED), stdout);
    text_print(stdout, line.data);
    printf("%s\n", term_style(stdout, TERM_RESET));
}

// Uncut, as sbatch --array takes them.
static void fold_array_tasks(struct strbuf *out, const struct run *run)
{
    struct crash_group all = {0};
    for (size_t i = 0; i < run->count; i++)
        if (run->records[i].kind == KIND_CRASH)
            VECTOR_PUSH(&all.members, &run->records[i]);
    group_fold(out, &all, GROUP_ARRAY_TASKS);
    VECTOR_FREE(&all.members);
}

static void print_place(const struct crash_group *group)
{
    AUTO_STRBUF struct strbuf line = {0};
    whereabouts_describe(&line, group);
    term_paragraph(stdout, "  ", line.data);
    VECTOR_FOREACH(thread, &group->members.items[0]->threads) {
        strbuf_truncate(&line, 0);
        whereabouts_describe_thread(&line, thread);
        if (thread->running || whereabouts_of_thread(thread))
            term_paragraph(stdout, "      ", line.data);
    }
}

// The smallest groups and the largest, unless all are wanted.
static void print_stacks(const struct stack_groups *stacks, bool verbose)
{
    VECTOR(struct crash_group) shown = {0};
    printf("\n%s%s:%s\n", term_style(stdout, TERM_BOLD), whereabouts_occasion(stacks),
           term_style(stdout, TERM_RESET));
    for (size_t i = 0; i < stacks->count; i++) {
        if (verbose || i + 1 < USUAL_PLACES || i + 1 == stacks->count) {
            print_place(&stacks->items[i]);
            VECTOR_PUSH(&shown, stacks->items[i]);
        } else if (i + 1 == USUAL_PLACES) {
            printf("  ... and in %zu other places, which --verbose shows\n",
                   stacks->count - USUAL_PLACES);
        }
    }
    AUTO_STRBUF struct strbuf conclusion = {0};
    whereabouts_conclude(&conclusion, stacks);
    if (conclusion.length)
        term_paragraph(stdout, "  ", conclusion.data);
    tree_print(stdout, shown.items, shown.count);
    for (size_t i = 0; verbose && i < shown.count; i++)
        entry_print("Stack", &shown.items[i], verbose);
    VECTOR_FREE(&shown);
}

// A program may crash as it shuts down on the time limit's signal. That is not why the job ended.
static bool has_time_limit_first(const struct run *run)
{
    const struct record *first = run->records;
    for (size_t i = 1; i < run->count; i++)
        if (run->records[i].time_us < first->time_us)
            first = &run->records[i];
    return first->cause == CAUSE_TIME_LIMIT;
}

static void print_failures(const struct crash_group *groups, size_t count, const char *heading,
                           bool verbose)
{
    const size_t shown = verbose ? count : MIN(count, USUAL_GROUPS);
    for (size_t i = 0; i < shown; i++) {
        const char *later = group_is_secondary(&groups[i]) ? "Also" : "Then";
        entry_print(i ? later : heading, &groups[i], verbose);
    }
    if (shown < count)
        printf("\nGive --verbose to see the other %zu stacks.\n", count - shown);
    tree_print(stdout, groups, shown);
}

void story_print(const struct run *run, bool verbose)
{
    AUTO(groups_free) struct groups groups = groups_by_stack(run->records, run->count);
    size_t failures = 0;
    while (failures < groups.count && !group_is_stack(&groups.items[failures]))
        failures++;
    const bool are_stacks_first = has_time_limit_first(run);
    print_title(run);
    if (!are_stacks_first)
        print_failures(groups.items, failures, "First failure", verbose);
    for (size_t first = failures; first < groups.count;
         first += whereabouts_select(&groups, first, true).count) {
        const struct stack_groups stacks = whereabouts_select(&groups, first, verbose);
        print_stacks(&stacks, verbose);
    }
    if (are_stacks_first)
        print_failures(groups.items, failures, "After the time limit", verbose);
    AUTO_STRBUF struct strbuf tasks = {0};
    fold_array_tasks(&tasks, run);
    if (tasks.length)
        printf(
            "\nTo run again the array tasks that had these crashes, give sbatch:\n  --array=%s\n",
            tasks.data);
}

// `start` is the index in "crashes" of the run's first record.
static json_object *group_to_json(const struct crash_group *group, const struct run *run,
                                  size_t start)
{
    json_object *object = json_new_object();
    const struct record *first = group->members.items[0];
    AUTO_STRBUF struct strbuf ranks = {0};
    AUTO_STRBUF struct strbuf tasks = {0};
    AUTO_STRBUF struct strbuf nodes = {0};
    group_fold(&ranks, group, GROUP_RANKS);
    group_fold(&tasks, group, GROUP_ARRAY_TASKS);
    group_fold_nodes(&nodes, group);
    json_set_text(object, "kind", record_kind_names[first->kind]);
    json_set_text(object, "cause", record_cause_names[first->cause]);
    json_set_text(object, "signature", first->signature);
    json_set_int(object, "count", group->crashes);
    json_set_text(object, "ranks", ranks.data);
    json_set_text(object, "array_tasks", tasks.data);
    json_set_text(object, "nodes", nodes.data);
    AUTO_STRBUF struct strbuf place = {0};
    if (group_is_stack(group))
        whereabouts_describe(&place, group);
    json_set_text(object, "summary", place.data);
    json_object *indexes = json_set(object, "crash_indexes", json_new_array());
    VECTOR_FOREACH(member, &group->members)
        json_append(indexes, json_new_uint(start + (size_t)(*member - run->records)));
    return object;
}

static json_object *run_to_json(const struct run *run, size_t start)
{
    json_object *object = json_new_object();
    AUTO_STRBUF struct strbuf job = {0};
    add_job_name(&job, run);
    json_set_text(object, "job", job.data);
    json_set_int(object, "restart_count", MAX(run->records->restart_count, 0));
    json_set_bool(object, "superseded", run->superseded);
    json_set_int(object, "count", count_crashes(run));
    AUTO_STRBUF struct strbuf tasks = {0};
    fold_array_tasks(&tasks, run);
    json_set_text(object, "array_tasks", tasks.data);
    json_object *list = json_set(object, "groups", json_new_array());
    AUTO(groups_free) struct groups groups = groups_by_stack(run->records, run->count);
    VECTOR_FOREACH(group, &groups)
        json_append(list, group_to_json(group, run, start));
    return object;
}

void story_print_json(const struct runs *runs, json_object *head)
{
    json_object *list = json_set(head, "runs", json_new_array());
    size_t start = 0;
    VECTOR_FOREACH(run, &runs->list) {
        json_append(list, run_to_json(run, start));
        start += run->count;
    }
    struct json_stream stream;
    json_stream_begin(&stream, stdout, head, "crashes");
    VECTOR_FOREACH(run, &runs->list)
        for (size_t i = 0; i < run->count; i++)
            json_stream_add(&stream, output_crash(&run->records[i]));
    json_stream_end(&stream, NULL);
}
