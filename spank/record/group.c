// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/group.h"

#include <inttypes.h>
#include <string.h>

#include "lib/slurm/hostlist.h"
#include "lib/text.h"
#include "spank/record/core.h"
#include "spank/record/describe.h"
#include "spank/record/ranges.h"
#include "spank/record/stack.h"

enum {
    LONGEST_LIST = 60 // characters
};

struct keyed {
    char *key;
    const struct record *record;
};

static char *group_key(const struct record *record, bool by_signature)
{
    struct strbuf key = {0};
    strbuf_printf(&key, "%s\n%d\n%d\n%s", describe_program(record), record->kind, record->cause,
                  record->signal && record->kind != KIND_STACK ? record->signal : "");
    // Where a process happened to be when it was killed, ran out of room or met another thread, is
    // chance.
    if (record->signature &&
        (by_signature || record->kind == KIND_STACK || record->concurrent_use.library ||
         record->cause == CAUSE_STACK_OVERFLOW || record->cause == CAUSE_OUT_OF_MEMORY ||
         record->cause == CAUSE_KILLED)) {
        strbuf_printf(&key, "\n%s", record->signature);
        return strbuf_take(&key);
    }
    AUTO(stack_free) struct merged_stack stack = stack_merge(record, STACK_FOLDED);
    VECTOR_FOREACH(entry, &stack) {
        strbuf_putc(&key, '\n');
        group_frame_key(&key, entry->frame);
    }
    return strbuf_take(&key);
}

void group_frame_key(struct strbuf *out, const struct record_frame *frame)
{
    // Addresses are randomised, and each rank may give a library that it compiles its own name.
    struct record_frame stable = *frame;
    stable.address.known = false;
    if (stable.function)
        stable.module = NULL;
    describe_frame(out, &stable);
    strbuf_puts(out, frame->function ? frame->function : ""); // overloads have one short name
}

static int compare_keyed(const void *left, const void *right)
{
    const struct keyed *a = left;
    const struct keyed *b = right;
    const int order = strcmp(a->key, b->key);
    return order ? order : record_compare_times(a->record, b->record);
}

bool group_is_stack(const struct crash_group *group)
{
    return group->members.items[0]->kind == KIND_STACK;
}

bool group_is_secondary(const struct crash_group *group)
{
    const struct record *first = group->members.items[0];
    return record_is_stand_in(first) ||
           (first->cause == CAUSE_KILLED && first->sender.user_id == first->user_id);
}

// The few processes that differ from the rest are those to look at, unless they wait for others.
static int compare_stacks(const struct crash_group *a, const struct crash_group *b)
{
    const struct record_activity *ours = &a->members.items[0]->activity;
    const struct record_activity *theirs = &b->members.items[0]->activity;
    if (a->members.items[0]->cause != b->members.items[0]->cause)
        return COMPARE(b->members.items[0]->cause, a->members.items[0]->cause);
    if (ours->supervising != theirs->supervising)
        return COMPARE(ours->supervising, theirs->supervising);
    if (a->crashes != b->crashes)
        return COMPARE(a->crashes, b->crashes);
    if (!ours->waiting_in != !theirs->waiting_in)
        return COMPARE(!theirs->waiting_in, !ours->waiting_in);
    return COMPARE(theirs->state, ours->state);
}

static int compare_groups(const void *left, const void *right)
{
    const struct crash_group *a = left;
    const struct crash_group *b = right;
    int order = COMPARE(group_is_stack(a), group_is_stack(b));
    if (!order)
        order = group_is_stack(a) ? compare_stacks(a, b)
                                  : COMPARE(group_is_secondary(a), group_is_secondary(b));
    return order ? order : record_compare_times(a->members.items[0], b->members.items[0]);
}

static struct groups gather(const struct record *records, size_t count, bool by_signature)
{
    VECTOR(struct keyed) sorted = {0};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&sorted, (struct keyed){group_key(&records[i], by_signature), &records[i]});
    VECTOR_SORT(&sorted, compare_keyed);
    struct groups groups = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(sorted.items[i].key, sorted.items[i - 1].key) != 0)
            VECTOR_PUSH(&groups, (struct crash_group){0});
        struct crash_group *group = &groups.items[groups.count - 1];
        VECTOR_PUSH(&group->members, sorted.items[i].record);
        group->crashes += sorted.items[i].record->count;
    }
    VECTOR_FOREACH(keyed, &sorted)
        free(keyed->key);
    VECTOR_FREE(&sorted);
    VECTOR_SORT(&groups, compare_groups);
    return groups;
}

struct groups groups_by_stack(const struct record *records, size_t count)
{
    return gather(records, count, false);
}

struct groups groups_by_signature(const struct record *records, size_t count)
{
    return gather(records, count, true);
}

void groups_free(struct groups *groups)
{
    VECTOR_FOREACH(group, groups)
        VECTOR_FREE(&group->members);
    VECTOR_FREE(groups);
}

size_t group_fold(struct strbuf *out, const struct crash_group *group, enum group_number which)
{
    AUTO(ranges_free) struct ranges numbers = {0};
    VECTOR_FOREACH(member, &group->members) {
        if (which == GROUP_ARRAY_TASKS)
            ranges_add(&numbers, (*member)->array_task_id);
        else
            ranges_add_ranks(&numbers, *member);
    }
    return ranges_fold(out, &numbers);
}

void group_fold_nodes(struct strbuf *out, const struct crash_group *group)
{
    VECTOR(const char *) nodes = {0};
    VECTOR_FOREACH(member, &group->members)
        if ((*member)->node)
            VECTOR_PUSH(&nodes, (*member)->node);
    hostlist_compress(out, nodes.items, nodes.count);
    VECTOR_FREE(&nodes);
}

static void add_list(struct strbuf *out, const char *list, size_t count)
{
    const char *cut = strlen(list) > LONGEST_LIST ? memrchr(list, ',', LONGEST_LIST) : NULL;
    if (cut)
        strbuf_printf(out, "%.*s,... (%zu in all)", (int)(cut - list), list, count);
    else
        strbuf_puts(out, list);
}

void group_describe(struct strbuf *out, const struct crash_group *group)
{
    AUTO_STRBUF struct strbuf list = {0};
    const char *noun = "array task";
    size_t count = group_fold(&list, group, GROUP_ARRAY_TASKS);
    if (count <= 1) {
        strbuf_truncate(&list, 0);
        noun = "rank";
        count = group_fold(&list, group, GROUP_RANKS);
    }
    if ((int64_t)count != group->crashes)
        strbuf_printf(out, "%" PRId64 " process%s%s", group->crashes,
                      group->crashes == 1 ? "" : "es", count ? " of " : "");
    if (count) {
        strbuf_printf(out, "%s%s ", noun, text_plural(count));
        add_list(out, list.data, count);
    }

    strbuf_truncate(&list, 0);
    group_fold_nodes(&list, group);
    if (list.length) {
        hostlist_count(list.data, &count, NULL);
        strbuf_puts(out, " on ");
        add_list(out, list.data, count);
    }
}

const struct record *group_best_core(const struct crash_group *group, enum core_status *status)
{
    static const int worth[CORE_STATUS_COUNT] = {
        [CORE_PRESENT] = 6,      [CORE_REMOTE] = 5,  [CORE_PIPED] = 4,       [CORE_TRUNCATED] = 3,
        [CORE_INACCESSIBLE] = 2, [CORE_MISSING] = 1, [CORE_OVERWRITTEN] = 1,
    };
    const struct record *best = group->members.items[0];
    *status = core_status_now(best);
    for (size_t i = 1; i < group->members.count && *status != CORE_PRESENT; i++) {
        const enum core_status now = core_status_now(group->members.items[i]);
        if (worth[now] > worth[*status]) {
            best = group->members.items[i];
            *status = now;
        }
    }
    return best;
}
