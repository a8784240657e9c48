// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/notice.h"

#include "spank/record/describe.h"
#include "spank/record/lines.h"
#include "spank/record/whereabouts.h"

enum {
    BRIEF_GROUPS = 5,
    FULL_GROUPS = 20,
    MOST_THREADS = 2
};

// A program that runs alone has usually said why it fails, unless a signal stopped it.
static bool is_worth_telling(const struct event_step *step, const struct record *record)
{
    const bool is_parallel = step->total_tasks > 1 || record->ranks;
    return record->kind == KIND_CRASH || step->report == EVENT_REPORT_FULL ||
           (step->node_index <
                (record->cause == CAUSE_MPI_ABORT ? LINES_SPEAKING_NODES : LINES_DETAILED_NODES) &&
            (is_parallel || record->signal));
}

static void say_failure(struct strbuf *out, const struct crash_group *group)
{
    const struct record *record = group->members.items[0];
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%s %s, ", describe_program(record),
                  record->kind == KIND_CRASH ? "crashed" : "failed");
    group_describe(&line, group);
    strbuf_printf(&line, ": %s", record_cause_names[record->cause]);
    if (record->signal || record->exit_code >= 0) {
        strbuf_puts(&line, ", ");
        describe_signal(&line, record);
    }
    const struct record_frame *culprit = describe_culprit(record);
    if (culprit && (culprit->language || record->culprit_frame >= 0)) {
        strbuf_puts(&line, " in ");
        lines_add_frame(&line, culprit);
    }
    lines_say(out, "%s", line.data);
    if (record->evidence && record->cause != CAUSE_ERROR_EXIT)
        lines_say(out, "  %s", record->evidence);
    if (record->advice && record->signal)
        lines_say(out, "  %s", record->advice);
}

static void say_group(struct strbuf *out, const struct crash_group *group, bool with_threads)
{
    AUTO_STRBUF struct strbuf line = {0};
    whereabouts_describe(&line, group);
    lines_say(out, "  %s", line.data);
    size_t said = 0;
    VECTOR_FOREACH(thread, &group->members.items[0]->threads) {
        if (!with_threads || !whereabouts_of_thread(thread) || said++ >= MOST_THREADS)
            continue;
        strbuf_truncate(&line, 0);
        whereabouts_describe_thread(&line, thread);
        lines_say(out, "    %s", line.data);
    }
}

// The smallest groups, and the largest.
static void say_stacks(struct strbuf *out, const struct stack_groups *groups, size_t most)
{
    lines_say(out, "%s:", whereabouts_occasion(groups));
    for (size_t i = 0; i < groups->count; i++) {
        if (i + 1 < most || i + 1 == groups->count)
            say_group(out, &groups->items[i], i == 0);
        else if (i + 1 == most)
            lines_say(out, "  ... and in %zu other places", groups->count - most);
    }
    AUTO_STRBUF struct strbuf conclusion = {0};
    whereabouts_conclude(&conclusion, groups);
    if (conclusion.length)
        lines_say(out, "  %s", conclusion.data);
}

// Each node tells of its own survivors. In a large step, only those that were not waiting matter.
static bool are_worth_telling(const struct event_step *step, const struct stack_groups *groups)
{
    const struct record *first = groups->items[0].members.items[0];
    if (first->cause != CAUSE_SURVIVOR)
        return true;
    return !first->activity.supervising &&
           (step->node_index < LINES_DETAILED_NODES ||
            (!first->activity.waiting_in && step->node_index < LINES_SPEAKING_NODES));
}

void notice_write(struct strbuf *out, const struct event_step *step, const struct record *records,
                  size_t count, const char *store)
{
    if (step->report == EVENT_REPORT_OFF)
        return;
    const size_t before = out->length;
    AUTO(groups_free) struct groups groups = groups_by_signature(records, count);
    if (groups.count && !group_is_stack(groups.items) &&
        is_worth_telling(step, groups.items[0].members.items[0]))
        say_failure(out, groups.items);
    const struct stack_groups stacks = whereabouts_select(&groups, 0, false);
    if (stacks.count && are_worth_telling(step, &stacks))
        say_stacks(out, &stacks, step->report == EVENT_REPORT_FULL ? FULL_GROUPS : BRIEF_GROUPS);
    if (out->length == before)
        return;
    AUTO_STRBUF struct strbuf command = {0};
    lines_add_command(&command, &records[0], store);
    lines_say(out, "Details: %s", command.data);
}
