// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/assemble.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <time.h>

#include "lib/number.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/record/facts.h"

static int64_t id_if_any(uint32_t id)
{
    return id == EVENT_NONE ? RECORD_UNKNOWN : id;
}

static char *name_step(uint32_t id)
{
    switch (id) {
    case EVENT_STEP_BATCH:
        return xstrdup("batch");
    case EVENT_STEP_EXTERN:
        return xstrdup("extern");
    case EVENT_STEP_INTERACTIVE:
        return xstrdup("interactive");
    default:
        return xasprintf("%" PRIu32, id);
    }
}

struct record assemble_identity(const struct event_step *step)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    struct record record = record_init();
    record.cluster = *step->cluster ? xstrdup(step->cluster) : NULL;
    record.job_id = step->job_id;
    record.array_job_id = id_if_any(step->array_job_id);
    record.array_task_id = id_if_any(step->array_task_id);
    record.het_job_id = id_if_any(step->het_job_id);
    record.het_job_offset = id_if_any(step->het_job_offset);
    record.restart_count = id_if_any(step->restart_count);
    record.job_start_time = step->job_start_time ? step->job_start_time : RECORD_UNKNOWN;
    record.job_name = *step->job_name ? xstrdup(step->job_name) : NULL;
    record.step_id = name_step(step->step_id);
    record.step_start_time = step->start_time;
    record.user_id = step->uid;
    record.node = xstrdup(*step->node ? step->node : host);
    record.host = xstrdup(host);
    record.node_index = id_if_any(step->node_index);
    return record;
}

// A line of the analyses.
struct line {
    uint64_t serial;
    const char *text;
    const char *members; // what follows the serial number
};

typedef VECTOR(struct line) line_list;

static line_list split_lines(const char *analyses)
{
    static const char opening[] = "{\"serial\":";
    line_list lines = {0};
    for (const char *text = analyses; text; text = strchr(text, '\n'), text += text != NULL) {
        if (!text_starts_with(text, opening))
            continue;
        struct line line = {.text = text, .members = text + strlen(opening)};
        if (number_scan(&line.members, UINT32_MAX, &line.serial) && *line.members++ == ',')
            VECTOR_PUSH(&lines, line);
    }
    return lines;
}

// A later line replaces an earlier one.
static const struct line *find_line(const line_list *lines, uint32_t serial)
{
    for (size_t i = lines->count; i-- > 0;)
        if (lines->items[i].serial == serial)
            return &lines->items[i];
    return NULL;
}

// Turns the record of a described crash into one that counts its repeats.
static void count_repeats(struct record *record, uint64_t repeats)
{
    record->count = (int64_t)MIN(repeats, UINT32_MAX);
    record->pid = record->thread_id = record->sender.pid = RECORD_UNKNOWN;
    AUTO_RECORD struct record blank = record_init();
    blank.core = TAKE(record->core, blank.core);
    record->core.reason =
        xstrdup("the plugin did not look for one, because these crashes were only counted");
    VECTOR_PUSH(&record->dropped,
                xstrdup("details of each repeat (those shown are from the first such crash)"));
}

// The analysis gives one line for all the processes that have one stack, and their number.
static void take_stack_count(struct record *record, const struct record *analysis,
                             const struct event_step *step)
{
    record->count = MIN(MAX(analysis->count, 1), step->count);
    if (record->cause == CAUSE_MPI_ABORT)
        record->kind = KIND_FAILURE;
}

static void add_crash(struct assembly *assembly, const struct event_step *step,
                      const struct batch_crash *crash, const line_list *lines)
{
    static const enum record_layer layers[] = {
        [EVENT_LAYER_EXIT] = LAYER_EXIT,
        [EVENT_LAYER_CONNECTOR] = LAYER_CONNECTOR,
        [EVENT_LAYER_BPF] = LAYER_BPF,
    };
    const struct event *event = &crash->event;
    const struct line *line = find_line(lines, event->serial);
    // The user's helper may judge a process that exited, but cannot hide one that a signal ended.
    if (line && text_starts_with(line->members, "\"ignore\":true") &&
        (!event->fatal.number || event->kind == EVENT_STACK))
        return;
    if (!line && event->kind == EVENT_HUNG_HANDLER) // only the analysis can tell
        return;

    struct record record = assemble_identity(step);
    record.time_us = event->time_ns / 1000;
    record.pid = event->pid;
    record.kind = event->kind == EVENT_STACK    ? KIND_STACK
                  : event->kind == EVENT_FAILED ? KIND_FAILURE
                                                : KIND_CRASH;
    if (step->occasion == EVENT_AT_REQUEST) { // the step is the one that asks
        free(TAKE(record.step_id, name_step(event->step_id)));
        free(TAKE(record.job_name, NULL));
        record.step_start_time = record.node_index = RECORD_UNKNOWN;
    }
    record.layer = event->layer < ARRAY_SIZE(layers) ? layers[event->layer] : LAYER_EXIT;
    AUTO_RECORD struct record analysis = record_init();
    if (line && record_parse(&analysis, line->text, strcspn(line->text, "\n"), NULL) == 0 &&
        !record_is_stand_in(&analysis)) {
        record_take_analysis(&record, &analysis);
        if (record.kind == KIND_STACK)
            take_stack_count(&record, &analysis, step);
    } else {
        facts_from_event(&record, crash);
        record.cause = facts_cause(step, event);
        record.core.reason =
            xstrdup("the plugin did not look for one, because the analysis did not finish");
        VECTOR_PUSH(&record.dropped, xstrdup("analysis"));
    }
    if (event->repeats)
        count_repeats(&record, event->repeats);
    VECTOR_PUSH(&assembly->records, record);
    VECTOR_PUSH(&assembly->for_syslog,
                record.kind == KIND_CRASH && !(event->flags & EVENT_NO_SYSLOG));
}

static void add_stand_in(struct assembly *assembly, const struct event_step *step)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct record record = assemble_identity(step);
    record.time_us = now.tv_sec * MICROSECONDS + now.tv_nsec / 1000;
    record.count = step->omitted;
    record.signature = xstrdup(RECORD_STAND_IN_SIGNATURE);
    record.evidence = xstrdup(
        "These crashes were only counted, because the plugin had reached a cap on records.");
    VECTOR_PUSH(&record.dropped, xstrdup("everything but the count"));
    VECTOR_PUSH(&assembly->records, record);
    VECTOR_PUSH(&assembly->for_syslog, false);
}

struct assembly assemble(const struct batch *batch, const char *analyses)
{
    struct assembly assembly = {0};
    line_list lines = split_lines(analyses);
    for (size_t i = 0; i < batch->step.count; i++)
        add_crash(&assembly, &batch->step, &batch->crashes[i], &lines);
    VECTOR_FREE(&lines);
    if (batch->step.omitted)
        add_stand_in(&assembly, &batch->step);
    return assembly;
}

void assembly_free(struct assembly *assembly)
{
    VECTOR_FOREACH(record, &assembly->records)
        record_free(record);
    VECTOR_FREE(&assembly->records);
    VECTOR_FREE(&assembly->for_syslog);
}
