// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/pipeline.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/number.h"
#include "lib/timestamp.h"
#include "spank/watcher/log.h"

#define MOST_REPORT_BYTES ((size_t)16 * 1024)
#define BARE_RECORD_BYTES 1024 // about what a record takes beyond its analysis
#define BARE_REPORT_NODES 8
#define MOST_RECORDER_BYTES 32

void pipeline_init(struct pipeline *pipeline, struct step_state *state, struct stages *stages)
{
    *pipeline = (struct pipeline){.state = state,
                                  .stages = stages,
                                  .admission.quota = {.options = &state->options},
                                  .helper = HELPER_IDLE,
                                  .reporter = HELPER_IDLE,
                                  .batch = -1};
}

static struct usage take_quota(struct pipeline *pipeline, struct usage wanted)
{
    return quota_take(&pipeline->admission.quota, wanted, timestamp_monotonic_ms() / 1000);
}

uint32_t pipeline_count_crashes(const struct pipeline *pipeline)
{
    return (uint32_t)pipeline->admission.described.count + pipeline->admission.repeats +
           pipeline->omitted + pipeline->state->omitted;
}

static struct event_step describe_batch(const struct pipeline *pipeline, size_t count)
{
    struct event_step step = pipeline->state->description.step;
    step.count = (uint32_t)count;
    step.crashes = pipeline_count_crashes(pipeline);
    step.omitted = pipeline->state->omitted;
    step.keep_cores -= MIN(step.keep_cores, pipeline->cores_offered);
    return step;
}

// Returns how many of them dumped a core.
static uint32_t add_admitted(struct pipeline *pipeline, struct strbuf *events)
{
    struct step_state *state = pipeline->state;
    size_t kept = 0;
    uint32_t cores = 0;
    VECTOR_FOREACH(crash, &state->pending) {
        if (!(*crash)->is_admitted) {
            state->pending.items[kept++] = *crash;
            continue;
        }
        crash_serialize(*crash, &state->files, events);
        cores += WCOREDUMP((*crash)->event.wait_status) != 0;
        pipeline->batch_count++;
        crash_free(*crash);
    }
    state->pending.count = kept;
    return cores;
}

// Counts become records only at the end of the step, and only while the caps allow such records.
static void add_counts(struct pipeline *pipeline, struct strbuf *events)
{
    struct step_state *state = pipeline->state;
    VECTOR_FOREACH(set, &pipeline->admission.sets) {
        struct event counted = set->counted;
        counted.repeats -= TAKE(set->recorded, set->counted.repeats);
        if (!counted.repeats)
            continue;
        if (take_quota(pipeline, (struct usage){.tallies = 1}).tallies) {
            strbuf_append(events, &counted, sizeof counted);
            pipeline->batch_count++;
            pipeline->has_repeats = true;
        } else {
            log_info("%" PRIu64 " repeats of a crash have no record, because a cap was reached",
                     counted.repeats);
        }
    }
    if (state->omitted && !take_quota(pipeline, (struct usage){.tallies = 1}).tallies) {
        log_info("%u crashes have no record, because a cap was reached", state->omitted);
        pipeline->omitted += TAKE(state->omitted, 0);
    }
}

static void start_recorder(struct pipeline *pipeline)
{
    struct strbuf *output = &pipeline->helper.output.text;
    // The directory for cores may be what hung, and it must not hold up the next batch too.
    if (pipeline->stage == STAGE_ANALYZING && timestamp_monotonic_ms() >= pipeline->helper.deadline)
        pipeline->cores_offered = pipeline->state->description.step.keep_cores;
    if (pipeline->stage != STAGE_ANALYZING)
        strbuf_free(output);
    stages_keep_whole_lines(output);
    strbuf_append(&pipeline->analyses, strbuf_text(output), output->length);
    take_quota(pipeline,
               (struct usage){.bytes = output->length + pipeline->batch_count * BARE_RECORD_BYTES});

    AUTO_CLOSE int analyses = stages_seal(pipeline->has_repeats ? &pipeline->analyses : output);
    AUTO_CLOSE int batch = TAKE(pipeline->batch, -1);
    stages_start_recorder(pipeline->stages, &pipeline->helper, NULL,
                          (struct helper_plan){.input = batch,
                                               .analyses = analyses,
                                               .slot = -1,
                                               .seconds = pipeline->state->options.timeout_seconds,
                                               .most_output = MOST_RECORDER_BYTES});
    pipeline->stage = STAGE_RECORDING;
}

// Once the records are in the spool, the recorder says how many more milliseconds it is worth
// waiting for it. It may then hang on the store, and is left to its time limit.
static bool is_recorder_done(struct pipeline *pipeline)
{
    struct helper *recorder = &pipeline->helper;
    if (helper_collect(recorder))
        return true;
    const char *text = strbuf_text(&recorder->output.text);
    uint64_t wait_ms = 0;
    if (number_scan(&text, INT32_MAX, &wait_ms)) {
        recorder->deadline = MIN(recorder->deadline, timestamp_monotonic_ms() + (int64_t)wait_ms);
        strbuf_free(&recorder->output.text);
    }
    return false;
}

static void make_batch(struct pipeline *pipeline)
{
    struct step_state *state = pipeline->state;
    AUTO_STRBUF struct strbuf events = {0};
    pipeline->batch_count = 0;
    pipeline->has_repeats = false;
    const uint32_t cores = add_admitted(pipeline, &events);
    const bool needs_analysis = pipeline->batch_count;
    if (!needs_analysis && pipeline->is_closing)
        add_counts(pipeline, &events);
    if (!pipeline->batch_count && !(pipeline->is_closing && state->omitted))
        return;

    const struct event_step step = describe_batch(pipeline, pipeline->batch_count);
    pipeline->omitted += TAKE(state->omitted, 0);
    pipeline->cores_offered += cores;
    pipeline->batch = stages_seal_batch(&step, &events);
    pipeline->queued_until =
        timestamp_monotonic_ms() + (int64_t)state->options.timeout_seconds * 1000;
    pipeline->stage = STAGE_QUEUED;
    if (!needs_analysis)
        start_recorder(pipeline);
}

static void start_analyzer(struct pipeline *pipeline)
{
    const struct step_state *state = pipeline->state;
    const int slot = quota_take_helper_slot(&pipeline->admission.quota);
    if (slot < 0) {
        if (timestamp_monotonic_ms() >= pipeline->queued_until)
            start_recorder(pipeline);
        return;
    }
    const uint64_t most = state->options.step.bytes;
    stages_start_analyzer(
        pipeline->stages, &pipeline->helper, &state->files,
        (struct helper_plan){.input = pipeline->batch,
                             .slot = slot,
                             .seconds = state->options.timeout_seconds,
                             .most_output = most - MIN(most, pipeline->analyses.length)});
    pipeline->stage = STAGE_ANALYZING;
}

bool pipeline_advance(struct pipeline *pipeline)
{
    struct step_state *state = pipeline->state;
    admission_judge(&pipeline->admission, state, pipeline->is_closing);
    for (;;) {
        const bool has_files = crash_files_advance(&state->files);
        const enum pipeline_stage stage = pipeline->stage;
        if (stage == STAGE_IDLE && has_files)
            make_batch(pipeline);
        else if (stage == STAGE_QUEUED)
            start_analyzer(pipeline);
        else if (stage == STAGE_ANALYZING && helper_collect(&pipeline->helper))
            start_recorder(pipeline);
        else if (stage == STAGE_RECORDING && is_recorder_done(pipeline))
            pipeline->stage = STAGE_IDLE;
        // Soon, since on NFS an open file keeps its directory from being removed.
        if (!state->pending.count && pipeline->stage != STAGE_QUEUED)
            crash_files_clear(&state->files);
        if (pipeline->stage == stage)
            return stage == STAGE_IDLE && !state->pending.count;
    }
}

// The crashes that no report has told of yet.
static uint32_t count_untold(const struct pipeline *pipeline)
{
    return pipeline_count_crashes(pipeline) - pipeline->told.crashes;
}

static void start_reporter(struct pipeline *pipeline, int slot)
{
    const struct step_state *state = pipeline->state;
    const struct admission *admission = &pipeline->admission;
    AUTO_STRBUF struct strbuf events = {0};
    for (size_t i = pipeline->told.described; i < admission->described.count; i++)
        strbuf_append(&events, &admission->described.items[i], sizeof(struct event));
    VECTOR_FOREACH(set, &admission->sets) {
        struct event counted = set->counted;
        counted.repeats -= TAKE(set->told, set->counted.repeats);
        if (counted.repeats)
            strbuf_append(&events, &counted, sizeof counted);
    }
    struct event_step step = describe_batch(pipeline, events.length / sizeof(struct event));
    step.crashes = count_untold(pipeline);
    pipeline->reported =
        (struct crash_count){admission->described.count, pipeline_count_crashes(pipeline)};
    AUTO_CLOSE int batch = stages_seal_batch(&step, &events);
    AUTO_CLOSE int analyses = stages_seal(&pipeline->analyses);
    const char *arguments[] = {"--report", stages_store_word(pipeline->stages), NULL};
    helper_start(&pipeline->reporter,
                 &(struct helper_plan){.program = &pipeline->stages->analyzer,
                                       .arguments = arguments,
                                       .account = &state->account,
                                       .input = batch,
                                       .analyses = analyses,
                                       .slot = slot,
                                       .seconds = state->options.timeout_seconds,
                                       .most_output = MOST_REPORT_BYTES});
    pipeline->has_reporter = true;
}

// Only the first few nodes say it, as there may be thousands.
static void add_bare_report(const struct pipeline *pipeline, struct strbuf *out)
{
    const struct event_step *step = &pipeline->state->description.step;
    const uint32_t count = count_untold(pipeline);
    if (count && step->node_index < BARE_REPORT_NODES)
        strbuf_printf(
            out, EVENT_REPORT_PREFIX "%u %s crashed on %s. For details: slurm-crashlog info %u\n",
            count, count == 1 ? "process" : "processes", step->node, step->job_id);
}

static bool is_analyzed(const struct pipeline *pipeline)
{
    return !pipeline->state->pending.count && pipeline->stage != STAGE_QUEUED &&
           pipeline->stage != STAGE_ANALYZING;
}

bool pipeline_report(struct pipeline *pipeline, bool is_late, struct strbuf *out)
{
    const bool has_analyzer = pipeline->stages->analyzer.fd >= 0;
    if (pipeline->state->description.step.report == EVENT_REPORT_OFF ||
        (is_analyzed(pipeline) && !count_untold(pipeline)))
        return true;
    if (is_analyzed(pipeline) && !pipeline->has_reporter && has_analyzer) {
        const int slot = quota_take_helper_slot(&pipeline->admission.quota);
        if (slot >= 0)
            start_reporter(pipeline, slot);
    }
    const bool is_over = pipeline->has_reporter ? helper_collect(&pipeline->reporter)
                                                : is_analyzed(pipeline) && !has_analyzer;
    if (!is_over && !is_late)
        return false;

    // After a good analysis, an empty report means that there is nothing for this node to say.
    struct strbuf *text = &pipeline->reporter.output.text;
    stages_keep_whole_lines(text);
    const bool is_good =
        is_over && pipeline->has_reporter && (text->length || pipeline->analyses.length);
    if (is_good)
        strbuf_append(out, strbuf_text(text), text->length);
    else
        add_bare_report(pipeline, out);
    cleanup_close(&pipeline->reporter.output.fd);
    pipeline->told = is_good ? pipeline->reported
                             : (struct crash_count){pipeline->admission.described.count,
                                                    pipeline_count_crashes(pipeline)};
    pipeline->has_reporter = false;
    return is_late || !count_untold(pipeline);
}

bool pipeline_has_news(const struct pipeline *pipeline)
{
    VECTOR_FOREACH(set, &pipeline->admission.sets)
        if (set->counted.serial >= pipeline->told.described)
            return is_analyzed(pipeline) &&
                   pipeline->state->description.step.report != EVENT_REPORT_OFF;
    return false;
}
