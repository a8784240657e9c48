// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-analyze: runs as the job's user, with a batch of events on stdin.
//
//   crashlog-analyze                     writes one line of JSON for each event
//   crashlog-analyze --report [dir=DIR]  reads such lines from descriptor 3, and writes the text
//                                        for the job's stderr
#include <string.h>

#include "lib/file.h"
#include "lib/term.h"
#include "lib/text.h"
#include "spank/analyze/analysis.h"
#include "spank/analyze/report.h"
#include "spank/analyze/waiting.h"
#include "spank/record/assemble.h"

enum {
    LONGEST_LINE = RECORD_MAX_BYTES / 2,
    LARGEST_ANALYSES = 256 * 1024 * 1024
};

// Halves the longer of the two stacks, and those of the other threads.
static void drop_outer_frames(struct record *record)
{
    struct record_frames *frames = record->script_frames.count > record->frames.count
                                       ? &record->script_frames
                                       : &record->frames;
    record_frames_truncate(frames, frames->count / 2);
    VECTOR_FOREACH(thread, &record->threads) {
        record_frames_truncate(&thread->frames, thread->frames.count / 2);
        record_frames_truncate(&thread->script_frames, thread->script_frames.count / 2);
    }
}

static void write_record(uint32_t serial, struct record *record)
{
    for (;; drop_outer_frames(record)) {
        AUTO_JSON json_object *document = record_to_json(record);
        const char *text = json_text(document);
        if (strlen(text) <= LONGEST_LINE ||
            record->frames.count + record->script_frames.count == 0) {
            printf("{\"serial\":%u,%s\n", serial, text + 1);
            return;
        }
    }
}

// Returns whether the crash has a core that could be copied.
static bool explain(struct analysis *analysis, const struct batch_crash *crash, bool will_copy)
{
    AUTO_RECORD struct record record = record_init();
    const bool is_crash = analysis_explain(analysis, crash, &record);
    const bool has_core =
        record.core.status == CORE_PRESENT || record.core.status == CORE_TRUNCATED;
    if (has_core && will_copy) {
        free(record.core.advice);
        record.core.advice = xasprintf("It was not copied to %s: the copy did not finish in time.",
                                       analysis->step->keep_directory);
    }
    if (is_crash)
        write_record(crash->event.serial, &record);
    else
        printf("{\"serial\":%u,\"ignore\":true}\n", crash->event.serial);
    // Finished lines count even if the time limit ends this program.
    fflush(stdout);
    return has_core;
}

// The directory for cores may hang, so every crash is explained before any core is copied. A later
// line for a crash replaces the earlier one.
static void analyze(const struct batch *batch)
{
    AUTO(analysis_end) struct analysis analysis = analysis_begin(&batch->step);
    const uint32_t cores = TAKE(analysis.allowance.cores, 0);
    VECTOR(size_t) to_copy = {0};
    for (size_t i = 0; i < batch->step.count; i++) {
        const bool will_copy = to_copy.count < cores;
        if (explain(&analysis, &batch->crashes[i], will_copy) && will_copy)
            VECTOR_PUSH(&to_copy, i);
    }
    analysis.allowance.cores = cores;
    VECTOR_FOREACH(index, &to_copy)
        explain(&analysis, &batch->crashes[*index], false);
    VECTOR_FREE(&to_copy);
}

// One process of each sort stands for the rest. The steps of a request stay apart.
static void analyze_stacks(const struct batch *batch)
{
    AUTO(analysis_end) struct analysis analysis = analysis_begin(&batch->step);
    AUTO(assembly_free) struct assembly distinct = {0};
    VECTOR(const struct event *) events = {0};
    for (size_t i = 0; i < batch->step.count; i++) {
        const struct event *event = &batch->crashes[i].event;
        AUTO_RECORD struct record record = record_init();
        analysis_explain(&analysis, &batch->crashes[i], &record);
        size_t like = 0;
        while (like < events.count &&
               (events.items[like]->step_id != event->step_id ||
                strcmp(distinct.records.items[like].signature, record.signature) != 0))
            like++;
        if (like < events.count) {
            waiting_merge(&distinct.records.items[like], &record);
            printf("{\"serial\":%u,\"ignore\":true}\n", event->serial);
        } else {
            VECTOR_PUSH(&events, event);
            VECTOR_PUSH(&distinct.records, TAKE(record, record_init()));
        }
    }
    for (size_t i = 0; i < events.count; i++)
        write_record(events.items[i]->serial, &distinct.records.items[i]);
    VECTOR_FREE(&events);
}

static void report(const struct batch *batch, const char *store)
{
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", BATCH_ANALYSES_FD);
    AUTO_FREE char *analyses = file_read(AT_FDCWD, path, LARGEST_ANALYSES, NULL, NULL);
    AUTO(assembly_free) struct assembly assembly = assemble(batch, analyses);
    AUTO_STRBUF struct strbuf text = {0};
    report_write(&text, &batch->step, assembly.records.items, assembly.records.count, store);
    fputs(strbuf_text(&text), stdout);
}

int main(int argc, char **argv)
{
    const bool reporting = argc > 1 && !strcmp(argv[1], "--report");
    const char *store = NULL;
    for (int i = 2; i < argc; i++)
        if (text_starts_with(argv[i], "dir="))
            store = argv[i] + strlen("dir=");

    struct batch batch;
    struct error error;
    if (argc > 1 && !reporting) {
        term_message("this program is run by crashlog.so; see slurm-crashlog(1)");
        return EXIT_FAILURE;
    }
    if (batch_read(&batch, STDIN_FILENO, &error)) {
        term_message("%s", error.text);
        return EXIT_FAILURE;
    }
    if (reporting)
        report(&batch, store);
    else if (batch.step.occasion)
        analyze_stacks(&batch);
    else
        analyze(&batch);
    batch_free(&batch);
    return term_finish_output() ? EXIT_SUCCESS : EXIT_FAILURE;
}
