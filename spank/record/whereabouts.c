// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/whereabouts.h"

#include <inttypes.h>

#include "lib/timestamp.h"
#include "spank/record/describe.h"
#include "spank/record/lines.h"

enum {
    LONG_IDLE_SECONDS = 20 // a shorter wait says nothing of a hang
};

static const struct record_activity *activity_of(const struct crash_group *group)
{
    return &group->members.items[0]->activity;
}

struct stack_groups whereabouts_select(const struct groups *groups, size_t first,
                                       bool with_supervisors)
{
    while (first < groups->count && !group_is_stack(&groups->items[first]))
        first++;
    if (first == groups->count)
        return (struct stack_groups){0};
    struct stack_groups chosen = {&groups->items[first], 1};
    const enum crash_cause occasion = chosen.items->members.items[0]->cause;
    with_supervisors |= activity_of(chosen.items)->supervising;
    while (first + chosen.count < groups->count &&
           chosen.items[chosen.count].members.items[0]->cause == occasion &&
           (with_supervisors || !activity_of(&chosen.items[chosen.count])->supervising))
        chosen.count++;
    return chosen;
}

const char *whereabouts_occasion(const struct stack_groups *groups)
{
    switch (groups->items[0].members.items[0]->cause) {
    case CAUSE_TIME_LIMIT:
        return "At the time limit, the processes were here";
    case CAUSE_CANCELLED:
        return "When the step was cancelled, its processes were here";
    case CAUSE_SURVIVOR:
        return "When the step was ended, the processes that had not failed were here";
    default:
        return "The processes are here";
    }
}

// How long all of its processes have been as they are.
static int64_t least_seconds(const struct crash_group *group)
{
    int64_t least = INT64_MAX;
    VECTOR_FOREACH(member, &group->members)
        least = MIN(least, (*member)->activity.seconds);
    return least;
}

static void add_place(struct strbuf *out, const struct record *record)
{
    const struct record_frame *culprit = describe_culprit(record);
    if (record->activity.waiting_in)
        strbuf_printf(out, "waiting in %s, ", record->activity.waiting_in);
    if (!culprit) {
        strbuf_printf(out, "%s, with no stack", describe_program(record));
        return;
    }
    strbuf_puts(out, record->activity.waiting_in ? "called from " : "in ");
    lines_add_frame(out, culprit);
    if (!culprit->language && record->culprit_frame < 0)
        strbuf_printf(out, " of %s", describe_program(record));
}

static void add_activity(struct strbuf *out, const struct crash_group *group)
{
    static const char *const words[ACTIVITY_COUNT] = {
        [ACTIVITY_BUSY] = "computing",
        [ACTIVITY_IDLE] = "idle",
        [ACTIVITY_BLOCKED] = "in uninterruptible sleep",
    };
    const struct record_activity *activity = activity_of(group);
    // MPI polls while it waits, so that the time on a processor says nothing.
    if (!words[activity->state] || (activity->waiting_in && activity->state == ACTIVITY_BUSY))
        return;
    strbuf_printf(out, ", %s", words[activity->state]);
    if (least_seconds(group) > 0)
        strbuf_printf(out, " for %s", timestamp_duration(least_seconds(group)).text);
    if (activity->file)
        strbuf_printf(out, ", on %s", activity->file);
    if (activity->kernel_function)
        strbuf_printf(out, ", in the kernel's %s", activity->kernel_function);
}

void whereabouts_describe(struct strbuf *out, const struct crash_group *group)
{
    group_describe(out, group);
    strbuf_puts(out, ": ");
    add_place(out, group->members.items[0]);
    add_activity(out, group);
}

const struct record_frame *whereabouts_of_thread(const struct record_thread *thread)
{
    if ((uint64_t)thread->culprit_script_frame < thread->script_frames.count)
        return &thread->script_frames.items[thread->culprit_script_frame];
    if ((uint64_t)thread->culprit_frame < thread->frames.count)
        return &thread->frames.items[thread->culprit_frame];
    return NULL;
}

void whereabouts_describe_thread(struct strbuf *out, const struct record_thread *thread)
{
    const struct record_frame *frame = whereabouts_of_thread(thread);
    if (!frame)
        frame = thread->script_frames.count ? thread->script_frames.items : thread->frames.items;
    strbuf_printf(out, "thread %" PRId64 ": %s", thread->thread_id,
                  thread->running ? "running" : "waiting");
    if (frame) {
        strbuf_puts(out, " in ");
        lines_add_frame(out, frame);
    }
}

// What the groups that do not wait for other ranks were doing.
struct census {
    int64_t waiting, busy, idle, unknown; // processes
    int64_t idle_seconds;                 // the least
};

static struct census take_census(const struct stack_groups *groups)
{
    struct census census = {.idle_seconds = INT64_MAX};
    for (const struct crash_group *group = groups->items; group < groups->items + groups->count;
         group++) {
        const struct record_activity *activity = activity_of(group);
        if (activity->waiting_in) {
            census.waiting += group->crashes;
        } else if (activity->state == ACTIVITY_BUSY) {
            // Without a stack, polling in MPI looks like computing.
            *(group->members.items[0]->frames.count ? &census.busy : &census.unknown) +=
                group->crashes;
        } else if (activity->state == ACTIVITY_UNKNOWN) {
            census.unknown += group->crashes;
        } else if (!activity->supervising) {
            census.idle += group->crashes;
            census.idle_seconds = MIN(census.idle_seconds, least_seconds(group));
        }
    }
    return census;
}

void whereabouts_conclude(struct strbuf *out, const struct stack_groups *groups)
{
    const enum crash_cause occasion = groups->items[0].members.items[0]->cause;
    const struct census census = take_census(groups);
    if (occasion == CAUSE_SURVIVOR || census.unknown)
        return;
    if (census.busy && occasion == CAUSE_TIME_LIMIT)
        strbuf_puts(out, census.waiting > census.busy
                             ? "Most ranks were waiting for a few that were still computing. Those "
                               "need more time, or are in an endless loop."
                             : "It was still computing, so it needs more time, unless it was in an "
                               "endless loop.");
    else if (!census.busy && census.idle && census.idle_seconds >= LONG_IDLE_SECONDS)
        strbuf_printf(out, "It looks stuck: %s did no work for %s.",
                      census.waiting ? "the processes that were not waiting for others"
                                     : "these processes",
                      timestamp_duration(census.idle_seconds).text);
    else if (!census.busy && !census.idle && census.waiting > 1)
        strbuf_puts(out, "At that moment all of these ranks were waiting for others. If no rank is "
                         "missing here, that is a deadlock, or a program that spends most of its "
                         "time in communication.");
}
