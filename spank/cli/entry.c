// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/entry.h"

#include "lib/number.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/output.h"
#include "spank/record/describe.h"
#include "spank/record/source-text.h"
#include "spank/record/stack.h"

#define LABEL_FORMAT "  %-11s"

enum {
    USUAL_FRAMES = 20
};

// Prose, which is wrapped on a terminal.
static void print_sentence(const char *label, const char *text)
{
    AUTO_FREE char *padded = xasprintf(LABEL_FORMAT, label);
    if (text && *text)
        term_paragraph(stdout, padded, text);
}

// Something to copy, which stays on one line.
static void print_line(const char *label, const char *text)
{
    AUTO_FREE char *escaped = text_escaped(text);
    if (*escaped)
        printf(LABEL_FORMAT "%s\n", label, escaped);
}

static void print_heading(const char *heading, const struct crash_group *group)
{
    const struct record *first = group->members.items[0];
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%s: %s in %s, ", heading, record_cause_names[first->cause],
                  describe_program(first));
    group_describe(&line, group);
    printf("\n%s", term_style(stdout, TERM_BOLD));
    text_print(stdout, line.data);
    printf("%s\n", term_style(stdout, TERM_RESET));
}

static void print_first(const struct crash_group *group)
{
    const struct record *first = group->members.items[0];
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "%s, step ", timestamp_format(first->time_us / MICROSECONDS).text);
    describe_job(&line, first);
    strbuf_printf(&line, ".%s", first->step_id);
    if (first->rank >= 0)
        strbuf_printf(&line, ", rank %" PRId64, first->rank);
    if (first->pid >= 0)
        strbuf_printf(&line, ", pid %" PRId64, first->pid);
    strbuf_printf(&line, " on %s", first->node);
    print_line(group->crashes > 1 ? "First:" : "When:", line.data);
}

static void print_signal(const struct record *record)
{
    AUTO_STRBUF struct strbuf line = {0};
    describe_signal(&line, record);
    if (record->signal || record->exit_code >= 0 || record->kind == KIND_CRASH)
        print_line(record->signal || record->kind == KIND_CRASH ? "Signal:" : "Ended:", line.data);

    const struct record_sender *sender = &record->sender;
    AUTO_FREE char *who =
        xasprintf("%s (pid %" PRId64 ", uid %" PRId64 ")",
                  sender->name ? sender->name : "a process", sender->pid, sender->user_id);
    AUTO_STRBUF struct strbuf sequel = {0};
    if (record->final_signal && sender->pid >= 0)
        strbuf_printf(&sequel, "It was still in its signal handler when %s ended it with %s.", who,
                      record->final_signal);
    else if (record->final_signal)
        strbuf_printf(&sequel, "Its signal handler ran, and it then ended with %s.",
                      record->final_signal);
    else if (record->signal && record->exit_code >= 0)
        strbuf_printf(&sequel, "Its signal handler ran, and exited with status %" PRId64 ".",
                      record->exit_code);
    else if (sender->pid >= 0 && record->cause != CAUSE_KILLED) // whose evidence says it
        strbuf_printf(&sequel, "The signal was sent by %s.", who);
    print_sentence("", sequel.data);
}

static void print_source(const char *label, const struct record_frame *frame)
{
    if (!frame || !frame->file || frame->line <= 0)
        return;
    AUTO_FREE char *place = xasprintf("%s:%" PRId64, frame->file, frame->line);
    print_line(label, place);
}

static void print_script_line(const struct record *record)
{
    AUTO_FREE char *text = source_text_read(record, NULL);
    print_source("Line:", describe_script_culprit(record));
    print_line("", text);
}

static void print_stack(const struct record *record, bool verbose)
{
    AUTO(stack_free)
    struct merged_stack stack = stack_merge(record, verbose ? STACK_WHOLE : STACK_FOLDED);
    const struct record_frame *culprit = describe_culprit(record);
    const size_t shown =
        verbose ? stack.count : MIN(stack.count, stack_index(&stack, culprit) + USUAL_FRAMES);
    for (size_t i = 0; i < shown; i++) {
        const struct stack_entry *entry = &stack.items[i];
        AUTO_STRBUF struct strbuf line = {0};
        strbuf_printf(&line, "#%-2zu ", i);
        describe_frame(&line, entry->frame);
        if (entry->times > 1)
            strbuf_printf(&line, " [%zu times]", entry->times);
        strbuf_printf(&line, "%s%s", entry->frame->inlined ? " [inlined]" : "",
                      entry->frame == culprit ? "  <--" : "");
        print_line(i ? "" : "Stack:", line.data);
    }
    if (shown < stack.count)
        printf(LABEL_FORMAT "... %zu more with --verbose\n", "", stack.count - shown);
    print_sentence("", record->script_note);
    AUTO_STRBUF struct strbuf names = {0};
    describe_missing_names(&names, record);
    print_sentence("", names.data);
    if (culprit && !culprit->language)
        print_source("Source:", culprit);
}

static void print_thread_stack(const char *label, const struct record_thread *thread)
{
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "thread %" PRId64, thread->thread_id);
    if (thread->name)
        strbuf_printf(&line, " (%s)", thread->name);
    print_line(label, line.data);
    VECTOR_FOREACH(frame, &thread->frames) {
        strbuf_truncate(&line, 0);
        strbuf_printf(&line, "  #%-2td ", frame - thread->frames.items);
        describe_frame(&line, frame);
        print_line("", line.data);
    }
    VECTOR_FOREACH(frame, &thread->script_frames) {
        strbuf_truncate(&line, 0);
        strbuf_printf(&line, "  %s: ", frame->language ? frame->language : "script");
        describe_frame(&line, frame);
        print_line("", line.data);
    }
}

static void print_threads(const struct record *record, bool verbose)
{
    AUTO_STRBUF struct strbuf use = {0};
    describe_concurrent_use(&use, record);
    print_sentence("Threads:", use.data);
    VECTOR_FOREACH(thread, &record->threads) {
        AUTO_STRBUF struct strbuf line = {0};
        if (verbose)
            print_thread_stack(use.length || thread != record->threads.items ? "" : "Threads:",
                               thread);
        else if (thread->in_library)
            describe_thread(&line, record, thread);
        print_line("", line.data);
    }
}

static void add_size(struct strbuf *line, const char *name, int64_t bytes, const char *otherwise)
{
    if (bytes < 0 && !otherwise)
        return;
    strbuf_separate(line, ", ");
    strbuf_printf(line, "%s %s", name,
                  bytes < 0 ? otherwise : number_format_size((uint64_t)bytes).text);
}

static void print_memory(const struct record *record)
{
    AUTO_STRBUF struct strbuf peaks = {0};
    add_size(&peaks, "resident", record->peak_memory, NULL);
    add_size(&peaks, "address space", record->peak_address_space, NULL);
    print_sentence("Peak:", peaks.data);
    AUTO_STRBUF struct strbuf limits = {0};
    add_size(&limits, "cgroup memory", record->limits.cgroup_memory, NULL);
    add_size(&limits, "address space", record->limits.address_space, "unlimited");
    add_size(&limits, "data", record->limits.data, NULL);
    add_size(&limits, "stack", record->limits.stack, "unlimited");
    add_size(&limits, "core", record->limits.core, "unlimited");
    print_sentence("Limits:", limits.data);
}

static void print_memory_use(const struct record *record)
{
    AUTO_STRBUF struct strbuf others = {0};
    describe_other_processes(&others, record, SIZE_MAX);
    print_sentence("", others.data);
    AUTO_STRBUF struct strbuf shared = {0};
    describe_shared_memory(&shared, record);
    print_sentence("", shared.data);
}

static void print_core(const struct crash_group *group)
{
    enum core_status status;
    const struct record *record = group_best_core(group, &status);
    AUTO_STRBUF struct strbuf line = {0};
    describe_core(&line, record, status);
    if (group->crashes > 1 && status != CORE_NONE && record->rank >= 0)
        strbuf_printf(&line, ", from rank %" PRId64, record->rank);
    print_line("Core:", line.data);
    print_sentence("", record->core.advice);

    AUTO_STRBUF struct strbuf fetch = {0};
    const bool must_fetch = output_fetch_command(&fetch, record, status);
    print_line("Fetch:", fetch.data);
    if (!must_fetch && status != CORE_PRESENT)
        return;
    AUTO_STRBUF struct strbuf debug = {0};
    strbuf_puts(&debug, "slurm-crashlog debug ");
    describe_job(&debug, record);
    strbuf_printf(&debug, ".%s", record->step_id);
    if (record->rank >= 0)
        strbuf_printf(&debug, " --rank=%" PRId64, record->rank);
    strbuf_puts(&debug, must_fetch ? " --core=FILE" : "");
    print_line("Debug:", debug.data);
}

static void print_provenance(const struct record *record)
{
    AUTO_STRBUF struct strbuf line = {0};
    strbuf_printf(&line, "by the %s layer", record_layer_names[record->layer]);
    for (size_t i = 0; i < record->dropped.count; i++)
        strbuf_printf(&line, "%s %s", i ? "," : ". The record lacks:", record->dropped.items[i]);
    print_sentence("Recorded:", line.data);
    print_line("Signature:", record->signature);
}

static void print_surroundings(const struct record *record)
{
    print_line("Directory:", record->directory);
    print_line("CPU:", record->cpu_model);
    for (size_t i = 0; i < record->modules.count; i++) {
        const struct record_module *module = &record->modules.items[i];
        AUTO_FREE char *line = xasprintf("%s %s", module->path ? module->path : "?",
                                         module->build_id ? module->build_id : "");
        print_line(i ? "" : "Modules:", line);
    }
    for (size_t i = 0; i < record->environment.count; i++)
        print_line(i ? "" : "Variables:", record->environment.items[i]);
}

void entry_print(const char *heading, const struct crash_group *group, bool verbose)
{
    const struct record *first = group->members.items[0];
    print_heading(heading, group);
    print_first(group);
    if (record_is_stand_in(first)) {
        print_sentence("Evidence:", first->evidence);
        return;
    }
    print_line("Program:", first->executable);
    print_line("Container:", first->container);
    print_line("Script:", first->script);
    print_script_line(first);
    if (first->kind != KIND_STACK)
        print_signal(first);
    print_sentence("Message:", first->message);
    print_sentence("Evidence:", first->evidence);
    print_memory_use(first);
    print_sentence("Advice:", first->advice);
    print_stack(first, verbose);
    print_threads(first, verbose);
    if (first->kind == KIND_CRASH || verbose)
        print_memory(first);
    if (first->kind == KIND_CRASH)
        print_core(group);
    print_provenance(first);
    if (verbose)
        print_surroundings(first);
}
