// SPDX-License-Identifier: GPL-2.0-or-later
// Where a job's processes were and what they were doing, from the records of their stacks. What
// these append is users' text, not yet escaped.
#pragma once

#include "spank/record/group.h"

// Consecutive groups, in the order that group.h gives them.
struct stack_groups {
    const struct crash_group *items;
    size_t count;
};

// The next groups of stacks from index `first` on, as far as they were taken on one occasion.
// Without `with_supervisors`, those come only if there are no others.
struct stack_groups whereabouts_select(const struct groups *groups, size_t first,
                                       bool with_supervisors);

// "The time limit was reached. This is where the processes were".
const char *whereabouts_occasion(const struct stack_groups *groups);

// "rank 2 on cn1: in write_restart at heat.c:12 (heat), idle for 3 hours".
void whereabouts_describe(struct strbuf *out, const struct crash_group *group);

// "thread 12 (name): waiting in work at pool.py:7".
void whereabouts_describe_thread(struct strbuf *out, const struct record_thread *thread);

// The thread's innermost frame that is the program's own, or null.
const struct record_frame *whereabouts_of_thread(const struct record_thread *thread);

// Appends what the groups show together, such as that nothing has run for hours; or nothing.
void whereabouts_conclude(struct strbuf *out, const struct stack_groups *groups);
