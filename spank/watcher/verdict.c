// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/verdict.h"

#include <signal.h>

enum {
    LONGEST_ECHO_SECONDS = 10
};

static struct ended_children *find_children(const struct verdicts *verdicts, uint32_t parent_pid,
                                            int32_t signal)
{
    VECTOR_FOREACH(children, &verdicts->recent)
        if (children->parent_pid == parent_pid && children->signal == signal)
            return children;
    return NULL;
}

static void note_end(struct verdicts *verdicts, const struct event *event, int64_t now_seconds)
{
    struct ended_children *children =
        find_children(verdicts, event->parent_pid, event->fatal.number);
    if (children) {
        children->count++;
        children->noted_seconds = now_seconds;
    } else {
        VECTOR_PUSH(&verdicts->recent, (struct ended_children){
                                           event->parent_pid, event->fatal.number, 1, now_seconds});
    }
}

// Shells and wrappers such as timeout end themselves with the signal that ended their child.
static bool is_echo(const struct verdicts *verdicts, const struct crash *crash)
{
    const struct event *event = &crash->event;
    const uint32_t origin = event->sender.origin;
    const struct ended_children *children =
        find_children(verdicts, event->pid, event->fatal.number);
    if (!children || event->fault.number ||
        (origin != EVENT_FROM_SELF && origin != EVENT_FROM_UNKNOWN) ||
        event->time_ns / 1000000000 > children->noted_seconds + LONGEST_ECHO_SECONDS)
        return false;
    if (origin == EVENT_FROM_SELF && event->fatal.number != SIGABRT)
        return true;
    // A program's own abort looks the same, and so does any crash whose sender is not known. But a
    // wrapper has only one child, and glibc has nothing to say about it.
    return children->count == 1 && !crash_find_chunk(crash, EVENT_CHUNK_ABORT_MESSAGE);
}

static bool is_failure(const struct event *event)
{
    if (event->fault.number)
        return true;
    // Apart from the out-of-memory killer, the kernel kills at the limit on CPU time, and to clear
    // up after a pid namespace or a cgroup.
    if (event->fatal.number == SIGKILL && event->sender.origin == EVENT_FROM_KERNEL)
        return event->limits.cpu != EVENT_UNLIMITED;
    return !EVENT_IS_DELIBERATE(event->sender.origin);
}

bool verdict_is_crash(struct verdicts *verdicts, const struct crash *crash, int64_t now_seconds)
{
    if (crash->event.kind != EVENT_SIGNALED)
        return true;
    const bool is_crash = is_failure(&crash->event) && !is_echo(verdicts, crash);
    note_end(verdicts, &crash->event, now_seconds);
    return is_crash;
}

void verdict_forget_old(struct verdicts *verdicts, int64_t now_seconds)
{
    size_t kept = 0;
    VECTOR_FOREACH(children, &verdicts->recent)
        if (now_seconds <= children->noted_seconds + LONGEST_ECHO_SECONDS)
            verdicts->recent.items[kept++] = *children;
    verdicts->recent.count = kept;
}
