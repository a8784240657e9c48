// SPDX-License-Identifier: GPL-2.0-or-later
// Like crashes, gathered so that they can be told once.
#pragma once

#include "lib/strbuf.h"
#include "spank/record/record.h"

struct crash_group {
    VECTOR(const struct record *) members; // earliest first; never empty
    int64_t crashes;                       // the sum of the members' counts
};

struct groups {
    struct crash_group *items;
    size_t count;
    size_t capacity;
};

// Gathers records that have the same program, cause, signal and stack. The group with the first
// failure comes first, then secondary groups, and last those of stacks, the smallest first. The
// records must outlive the result.
struct groups groups_by_stack(const struct record *records, size_t count);

// The same, but coarser: one fault in an OpenMP loop has one stack in the main thread and another
// in a worker.
struct groups groups_by_signature(const struct record *records, size_t count);

void groups_free(struct groups *groups);

bool group_is_stack(const struct crash_group *group);

// Whether it says nothing of a fault in the program: the job's own user killed these processes, or
// they were only counted.
bool group_is_secondary(const struct crash_group *group);

// Appends who crashed: "ranks 0-3,7 on cn[1-2]", "rank 2 on cn1", "array tasks 1-9 on cn1",
// "3 processes on cn1". A list that would be long is cut, and says how many it has.
void group_describe(struct strbuf *out, const struct crash_group *group);

enum group_number {
    GROUP_RANKS,
    GROUP_ARRAY_TASKS
};

// Appends the whole list, "0-3,7", and returns how many it names.
size_t group_fold(struct strbuf *out, const struct crash_group *group, enum group_number which);

// Appends the whole list, "cn[1-2]".
void group_fold_nodes(struct strbuf *out, const struct crash_group *group);

// Appends what two frames must have in common to count as the same.
void group_frame_key(struct strbuf *out, const struct record_frame *frame);

// The record whose core is of most use now, and that core's status. The earliest wins a tie.
const struct record *group_best_core(const struct crash_group *group, enum core_status *status);
