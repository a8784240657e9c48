// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/stack.h"

#include <string.h>

static bool is_same_text(const char *a, const char *b)
{
    return a && b && !strcmp(a, b);
}

static void add_script_frame(struct merged_stack *stack, const struct record_frame *frame)
{
    struct stack_entry *last = stack->count ? &stack->items[stack->count - 1] : NULL;
    if (last && last->frame->language && last->frame->line == frame->line &&
        is_same_text(last->frame->file, frame->file) &&
        is_same_text(last->frame->function, frame->function))
        last->times++;
    else
        VECTOR_PUSH(stack, (struct stack_entry){frame, 1});
}

struct merged_stack stack_merge(const struct record *record, enum stack_detail detail)
{
    const struct record_frame *script = record->script_frames.items;
    const size_t script_count = record->script_frames.count;
    const bool folds = script_count && detail == STACK_FOLDED;
    struct merged_stack stack = {0};
    size_t next = 0;
    for (size_t i = 0; i < record->frames.count; i++) {
        const struct record_frame *frame = &record->frames.items[i];
        // The innermost frame is where the process stopped, so it stays.
        if (i == 0 || !folds || !frame->interpreter)
            VECTOR_PUSH(&stack, (struct stack_entry){frame, 1});
        while (next < script_count && (uint64_t)script[next].native_frame <= i)
            add_script_frame(&stack, &script[next++]);
    }
    while (next < script_count)
        add_script_frame(&stack, &script[next++]);
    return stack;
}

size_t stack_index(const struct merged_stack *stack, const struct record_frame *frame)
{
    for (size_t i = 0; i < stack->count; i++)
        if (stack->items[i].frame == frame)
            return i;
    return 0;
}

void stack_free(struct merged_stack *stack)
{
    VECTOR_FREE(stack);
}
