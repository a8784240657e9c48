// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/tree.h"

#include <string.h>

#include "lib/text.h"
#include "spank/record/describe.h"
#include "spank/record/stack.h"

// Groups whose stacks are alike from the outermost frame down to some depth.
struct branch {
    char *key; // of the frame at that depth
    VECTOR(const struct crash_group *) groups;
};

struct branches {
    struct branch *items;
    size_t count;
    size_t capacity;
};

static void branches_free(struct branches *branches)
{
    VECTOR_FOREACH(branch, branches) {
        free(branch->key);
        VECTOR_FREE(&branch->groups);
    }
    VECTOR_FREE(branches);
}

// The frame `depth` in from the outermost, or null past the innermost.
static const struct record_frame *frame_at(const struct crash_group *group, size_t depth)
{
    AUTO(stack_free) struct merged_stack stack = stack_merge(group->members.items[0], STACK_FOLDED);
    return depth < stack.count ? stack.items[stack.count - 1 - depth].frame : NULL;
}

static const char *name_leaf(const struct record *record)
{
    static const char *const states[ACTIVITY_COUNT] = {
        [ACTIVITY_UNKNOWN] = "here",
        [ACTIVITY_BUSY] = "computing",
        [ACTIVITY_IDLE] = "idle",
        [ACTIVITY_BLOCKED] = "in uninterruptible sleep",
    };
    if (record->kind != KIND_STACK)
        return record_cause_names[record->cause];
    return record->activity.waiting_in ? "waiting for other ranks" : states[record->activity.state];
}

// Where a stack has ended, its cause takes the place of a frame, as a leaf.
static struct branches divide(const struct branch *trunk, size_t depth)
{
    struct branches branches = {0};
    VECTOR_FOREACH(group, &trunk->groups) {
        const struct record_frame *frame = frame_at(*group, depth);
        AUTO_STRBUF struct strbuf key = {0};
        if (frame)
            group_frame_key(&key, frame);
        else
            strbuf_printf(&key, "\n%s", name_leaf((*group)->members.items[0]));
        size_t i = 0;
        while (i < branches.count && strcmp(branches.items[i].key, key.data) != 0)
            i++;
        if (i == branches.count)
            VECTOR_PUSH(&branches, (struct branch){.key = strbuf_take(&key)});
        VECTOR_PUSH(&branches.items[i].groups, *group);
    }
    return branches;
}

static void add_members(struct strbuf *line, const struct branch *branch)
{
    struct crash_group merged = {0};
    VECTOR_FOREACH(group, &branch->groups) {
        VECTOR_FOREACH(member, &(*group)->members)
            VECTOR_PUSH(&merged.members, *member);
        merged.crashes += (*group)->crashes;
    }
    strbuf_puts(line, "  [");
    group_describe(line, &merged);
    strbuf_putc(line, ']');
    VECTOR_FREE(&merged.members);
}

static void print_below(FILE *out, const struct branch *trunk, size_t depth, const char *indent)
{
    AUTO(branches_free) struct branches branches = divide(trunk, depth);
    const bool forks = branches.count > 1;
    for (size_t i = 0; i < branches.count; i++) {
        const struct branch *branch = &branches.items[i];
        const struct record_frame *frame = frame_at(branch->groups.items[0], depth);
        const bool last = i + 1 == branches.count;
        AUTO_STRBUF struct strbuf line = {0};
        strbuf_printf(&line, "%s%s", indent, !forks ? "" : last ? "`- " : "+- ");
        if (frame)
            describe_frame(&line, frame);
        else
            strbuf_printf(&line, "=> %s", branch->key + 1);
        if (forks || depth == 0)
            add_members(&line, branch);
        text_print(out, line.data);
        fputc('\n', out);
        AUTO_FREE char *deeper = xasprintf("%s%s", indent, !forks ? "" : last ? "   " : "|  ");
        if (frame)
            print_below(out, branch, depth + 1, deeper);
    }
}

void tree_print(FILE *out, const struct crash_group *groups, size_t count)
{
    struct branch all = {0};
    for (size_t i = 0; i < count; i++)
        if (frame_at(&groups[i], 0))
            VECTOR_PUSH(&all.groups, &groups[i]);
    if (all.groups.count > 1 || (all.groups.count && group_is_stack(all.groups.items[0]))) {
        fputs("\nMerged stacks, outermost frame first:\n", out);
        print_below(out, &all, 0, "  ");
    }
    VECTOR_FREE(&all.groups);
}
