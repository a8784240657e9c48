// SPDX-License-Identifier: GPL-2.0-or-later
// One stack for people to read, with a script's frames in place of the interpreter's.
#pragma once

#include "spank/record/record.h"

struct stack_entry {
    const struct record_frame *frame; // in the record
    size_t times;                     // more than 1 for a script's line that called itself
};

struct merged_stack {
    struct stack_entry *items; // innermost first
    size_t count;
    size_t capacity;
};

enum stack_detail {
    STACK_FOLDED,
    STACK_WHOLE // keeps the interpreter's frames too
};

// With no script frames, the result is the native frames as they are.
struct merged_stack stack_merge(const struct record *record, enum stack_detail detail);

// The index of the frame's entry, or 0 if it has none.
size_t stack_index(const struct merged_stack *stack, const struct record_frame *frame);

void stack_free(struct merged_stack *stack);
