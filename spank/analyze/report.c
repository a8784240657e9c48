// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/report.h"

#include <inttypes.h>
#include <string.h>

#include "lib/number.h"
#include "lib/text.h"
#include "spank/analyze/libraries/runtime.h"
#include "spank/record/describe.h"
#include "spank/record/group.h"
#include "spank/record/lines.h"
#include "spank/record/source-text.h"
#include "spank/record/stack.h"

enum {
    BRIEF_GROUPS = 3,
    BRIEF_PROCESSES = 3,
    BRIEF_FRAMES = 8,
    BRIEF_THREADS = 3,
    MOST_MESSAGES = 2,
    ROOM = 8 * 1024 // for frames; with the longest other lines, within the plugin's 16 KiB
};

static void add_headline(struct strbuf *line, const struct crash_group *group)
{
    const struct record *first = group->members.items[0];
    AUTO_STRBUF struct strbuf program = {0};
    strbuf_puts(&program, describe_program(first));
    lines_shorten(&program, 64);
    strbuf_printf(line, "%s crashed, ", program.data);
    group_describe(line, group);
    strbuf_printf(line, ": %s, ", record_cause_names[first->cause]);
    describe_signal(line, first);
    const struct record_frame *culprit = describe_culprit(first);
    if (culprit && (culprit->language || first->culprit_frame >= 0)) {
        strbuf_puts(line, " in ");
        lines_add_frame(line, culprit);
    }
}

static void say_script_line(struct strbuf *out, const struct record *record)
{
    const struct record_frame *frame = describe_script_culprit(record);
    AUTO_FREE char *text = source_text_read(record, NULL);
    if (text)
        lines_say(out, "  %s:%" PRId64 ": %s", basename(frame->file), frame->line, text);
}

static void say_entries(struct strbuf *out, const struct merged_stack *stack, size_t first,
                        size_t end)
{
    for (size_t i = first; i < end && out->length < ROOM; i++) {
        const struct stack_entry *entry = &stack->items[i];
        AUTO_STRBUF struct strbuf line = {0};
        lines_add_frame(&line, entry->frame);
        if (entry->times > 1)
            strbuf_printf(&line, ", %zu times", entry->times);
        lines_say(out, "    #%zu %s%s", i, line.data, entry->frame->inlined ? ", inlined" : "");
    }
}

// Leaves out the runtime's frames at both ends, but for the one that the program called. If the
// user's own frame is far down, it also leaves out some of those before it.
static void say_brief_frames(struct strbuf *out, const struct merged_stack *stack, size_t own)
{
    size_t first = 0;
    size_t end = stack->count;
    while (end > 1 && runtime_has_frame(stack->items[end - 1].frame))
        end--;
    while (first + 1 < end && runtime_has_frame(stack->items[first].frame) &&
           runtime_has_frame(stack->items[first + 1].frame))
        first++;
    size_t room = BRIEF_FRAMES;
    if (own >= first + BRIEF_FRAMES) {
        room /= 2;
        say_entries(out, stack, first, first + room);
        lines_say(out, "    ...");
        first = own - 1;
    }
    say_entries(out, stack, first, MIN(end, first + room));
    if (first + room < end)
        lines_say(out, "    ... and %zu more", end - first - room);
}

static void say_frames(struct strbuf *out, const struct record *record, bool full)
{
    AUTO(stack_free) struct merged_stack stack = stack_merge(record, STACK_FOLDED);
    if (full)
        say_entries(out, &stack, 0, stack.count);
    else
        say_brief_frames(out, &stack, stack_index(&stack, describe_culprit(record)));
    if (full && out->length >= ROOM)
        lines_say(out, "    ... and any further frames");
    if (record->script_note)
        lines_say(out, "  %s", record->script_note);
    AUTO_STRBUF struct strbuf names = {0};
    describe_missing_names(&names, record);
    if (names.length)
        lines_say(out, "  %s", names.data);
}

static void say_threads(struct strbuf *out, const struct record *record, bool full)
{
    AUTO_STRBUF struct strbuf use = {0};
    describe_concurrent_use(&use, record);
    if (use.length)
        lines_say(out, "  %s", use.data);
    for (size_t i = 0; i < record->threads.count && record->threads.items[i].in_library &&
                       (full || i < BRIEF_THREADS) && out->length < ROOM;
         i++) {
        AUTO_STRBUF struct strbuf line = {0};
        describe_thread(&line, record, &record->threads.items[i]);
        lines_shorten(&line, LINES_WIDTH - LINES_DEEPEST_INDENT - strlen("..."));
        lines_say(out, "    %s", line.data);
    }
}

static void say_core(struct strbuf *out, const struct crash_group *group)
{
    enum core_status status = CORE_NONE;
    const struct record *record = group_best_core(group, &status);
    AUTO_STRBUF struct strbuf line = {0};
    // A job's private /tmp is closed to its user from the outside, yet the core is there.
    describe_core(&line, record, record->core.temporary ? record->core.status : status);
    if (record->core.path && group->members.count > 1 && record->rank >= 0)
        lines_say(out, "  core of rank %" PRId64 ": %s", record->rank, line.data);
    else
        lines_say(out, "  core: %s", line.data);
    if (record->core.command)
        lines_say(out, "    On %s, run: %s", record->node, record->core.command);
    if (record->core.advice)
        lines_say(out, "    %s", record->core.advice);
}

static void say_sizes(struct strbuf *out, const struct record *record)
{
    const struct {
        const char *label;
        int64_t bytes;
    } sizes[] = {
        {"peak resident", record->peak_memory},
        {"peak address space", record->peak_address_space},
        {"cgroup limit", record->limits.cgroup_memory},
        {"address space limit", record->limits.address_space},
        {"stack limit", record->limits.stack},
    };
    AUTO_STRBUF struct strbuf line = {0};
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
        if (sizes[i].bytes < 0)
            continue;
        strbuf_separate(&line, ", ");
        strbuf_printf(&line, "%s %s", sizes[i].label,
                      number_format_size((uint64_t)sizes[i].bytes).text);
    }
    if (line.length)
        lines_say(out, "  memory: %s", line.data);
}

// One corrupt heap can be noticed in several ways.
static void say_messages(struct strbuf *out, const struct crash_group *group)
{
    const char *said[MOST_MESSAGES];
    size_t count = 0;
    VECTOR_FOREACH(member, &group->members) {
        const char *message = (*member)->message;
        for (size_t i = 0; message && i < count; i++)
            if (!strcmp(said[i], message))
                message = NULL;
        if (message && count < MOST_MESSAGES)
            lines_say(out, "  \"%s\"", said[count++] = message);
    }
}

static void say_first_rank(struct strbuf *out, const struct crash_group *group)
{
    const struct record *first = group->members.items[0];
    AUTO_STRBUF struct strbuf ranks = {0};
    if (first->rank >= 0 && group_fold(&ranks, group, GROUP_RANKS) > 1)
        lines_say(out, "  first here: rank %" PRId64 ", pid %" PRId64, first->rank, first->pid);
}

static void say_memory_use(struct strbuf *out, const struct record *record, bool full)
{
    AUTO_STRBUF struct strbuf others = {0};
    describe_other_processes(&others, record, full ? SIZE_MAX : BRIEF_PROCESSES);
    if (others.length)
        lines_say(out, "  %s", others.data);
    AUTO_STRBUF struct strbuf shared = {0};
    describe_shared_memory(&shared, record);
    if (shared.length)
        lines_say(out, "  %s", shared.data);
}

static void say_changed_files(struct strbuf *out, const struct record *record)
{
    VECTOR_FOREACH(module, &record->modules) {
        if (module->changed && record->cause != CAUSE_FILE_CHANGED) {
            lines_say(out, "  The file %s changed while the program ran, which can cause a crash.",
                      module->path);
            return;
        }
    }
}

static void say_group(struct strbuf *out, const struct crash_group *group, bool full)
{
    const struct record *first = group->members.items[0];
    AUTO_STRBUF struct strbuf headline = {0};
    add_headline(&headline, group);
    lines_say(out, "%s", headline.data);
    say_script_line(out, first);
    say_first_rank(out, group);
    say_messages(out, group);
    if (first->evidence)
        lines_say(out, "  %s", first->evidence);
    say_memory_use(out, first, full);
    say_changed_files(out, first);
    say_frames(out, first, full);
    say_threads(out, first, full);
    if (first->advice)
        lines_say(out, "  %s", first->advice);
    if (full)
        say_sizes(out, first);
    if (first->cause != CAUSE_OUT_OF_MEMORY && (full || first->cause != CAUSE_KILLED))
        say_core(out, group);
}

static void write_details(struct strbuf *out, const struct event_step *step,
                          const struct groups *groups, const char *command)
{
    const bool full = step->report == EVENT_REPORT_FULL;
    int64_t untold = step->crashes;
    for (size_t i = 0; i < groups->count && (full || i < BRIEF_GROUPS) && out->length < ROOM / 2;
         i++) {
        say_group(out, &groups->items[i], full);
        untold -= groups->items[i].crashes;
    }
    if (untold > 0)
        lines_say(out, "and %" PRId64 " more crash%s on %s", untold, untold == 1 ? "" : "es",
                  step->node);
    if (!full && step->node_count > LINES_SPEAKING_NODES)
        lines_say(out, "In a step this large, only some nodes print a report.");
    lines_say(out, "Details: %s", command);
}

void report_write(struct strbuf *out, const struct event_step *step, const struct record *records,
                  size_t count, const char *store)
{
    if (!count || step->report == EVENT_REPORT_OFF)
        return;
    AUTO(groups_free) struct groups groups = groups_by_signature(records, count);
    AUTO_STRBUF struct strbuf command = {0};
    lines_add_command(&command, &records[0], store);
    // A bug that hits every node tends to hit most of its tasks. A lone failure must be told.
    const bool lone = (uint64_t)step->crashes * 4 <= step->local_tasks;

    if (step->report == EVENT_REPORT_FULL || step->node_index < LINES_DETAILED_NODES ||
        (lone && step->node_count <= LINES_SPEAKING_NODES)) {
        write_details(out, step, &groups, command.data);
    } else if (lone || step->node_index < LINES_SPEAKING_NODES) {
        AUTO_STRBUF struct strbuf headline = {0};
        add_headline(&headline, &groups.items[0]);
        // It stays one line, and the command stays whole.
        lines_shorten(&headline, LINES_WIDTH - MIN(command.length + strlen(".... Details: "),
                                                   LINES_WIDTH / 2));
        lines_say(out, "%s. Details: %s", headline.data, command.data);
    }
}
