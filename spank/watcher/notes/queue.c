// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/notes/queue.h"

#include <string.h>

#include "lib/timestamp.h"
#include "spank/watcher/log.h"

#define MOST_TEXT_BYTES ((size_t)16 << 20) // an answer to a request; a notice is a few lines
#define SMALLEST_RECORD_BYTES 2048

void note_queue_init(struct note_queue *queue, struct step_state *state, struct stages *stages)
{
    *queue = (struct note_queue){
        .state = state,
        .stages = stages,
        .quota = {.options = &state->options, .is_for_notes = true},
        .files = {.account = &state->account, .launch = &state->launch, .replies = -1},
        .batch = -1,
        .helper = HELPER_IDLE};
}

void note_list_free(note_list *notes)
{
    VECTOR_FOREACH(note, notes)
        note_free(note);
    VECTOR_FREE(notes);
}

static struct usage take_quota(struct note_queue *queue, struct usage wanted)
{
    queue->quota.uid = queue->state->account.uid;
    return quota_take(&queue->quota, wanted, timestamp_monotonic_ms() / 1000);
}

void note_queue_add(struct note_queue *queue, struct note_batch batch)
{
    queue->quota.uid = queue->state->account.uid;
    if (batch.occasion == EVENT_AT_REQUEST ||
        (batch.notes.count && take_quota(queue, (struct usage){.records = 1}).records)) {
        VECTOR_PUSH(&queue->waiting, batch);
        return;
    }
    if (batch.notes.count)
        log_info("a failure or a stack has no record, because a cap was reached");
    note_list_free(&batch.notes);
}

static void ask_for_files(struct note_queue *queue)
{
    VECTOR_FOREACH(note, &queue->waiting.items->notes)
        crash_move_files(note->crash, &note->files, &queue->files);
    queue->queued_until =
        timestamp_monotonic_ms() + (int64_t)queue->state->options.timeout_seconds * 1000;
    queue->stage = STAGE_QUEUED;
}

static void make_batch(struct note_queue *queue)
{
    const struct note_batch *batch = queue->waiting.items;
    AUTO_STRBUF struct strbuf events = {0};
    VECTOR_FOREACH(note, &batch->notes) {
        note->crash->event.serial = (uint32_t)(note - batch->notes.items);
        crash_serialize(note->crash, &queue->files, &events);
    }
    struct event_step step = queue->state->description.step;
    step.count = (uint32_t)batch->notes.count;
    step.occasion = batch->occasion;
    step.report = batch->report;
    step.keep_cores = 0;
    queue->batch = stages_seal_batch(&step, &events);
}

// Without a slot in time, the records are made from the events alone.
static void start_analyzer(struct note_queue *queue)
{
    const int slot = quota_take_helper_slot(&queue->quota);
    if (slot < 0 && timestamp_monotonic_ms() < queue->queued_until)
        return;
    make_batch(queue);
    strbuf_free(&queue->helper.output.text);
    if (slot >= 0)
        stages_start_analyzer(
            queue->stages, &queue->helper, &queue->files,
            (struct helper_plan){.input = queue->batch,
                                 .slot = slot,
                                 .seconds = queue->state->options.timeout_seconds,
                                 .most_output = queue->state->options.step.bytes});
    crash_files_clear(&queue->files);
    queue->stage = STAGE_ANALYZING;
}

static void start_recorder(struct note_queue *queue)
{
    struct strbuf *output = &queue->helper.output.text;
    const struct note_batch *first = queue->waiting.items;
    stages_keep_whole_lines(output);
    if (first->occasion != EVENT_AT_REQUEST)
        take_quota(queue, (struct usage){.bytes = output->length ? output->length
                                                                 : first->notes.count *
                                                                       SMALLEST_RECORD_BYTES});
    // The analysis has only a word to say of a handler that was not hung.
    VECTOR_FOREACH(note, &first->notes)
        if (note->crash->event.kind == EVENT_HUNG_HANDLER &&
            strstr(strbuf_text(output), "\"cause\""))
            VECTOR_PUSH(&queue->state->hung_pids, note->crash->event.pid);
    AUTO_CLOSE int analyses = stages_seal(output);
    AUTO_CLOSE int batch = TAKE(queue->batch, -1);
    stages_start_recorder(queue->stages, &queue->helper, "--notes",
                          (struct helper_plan){.input = batch,
                                               .analyses = analyses,
                                               .slot = -1,
                                               .seconds = queue->state->options.timeout_seconds,
                                               .most_output = MOST_TEXT_BYTES});
    queue->stage = STAGE_RECORDING;
}

static void finish(struct note_queue *queue)
{
    struct strbuf *text = &queue->helper.output.text;
    stages_keep_whole_lines(text);
    strbuf_append(&queue->text, strbuf_text(text), text->length);
    note_list_free(&queue->waiting.items->notes);
    memmove(queue->waiting.items, queue->waiting.items + 1,
            --queue->waiting.count * sizeof *queue->waiting.items);
    queue->stage = STAGE_IDLE;
}

bool note_queue_advance(struct note_queue *queue)
{
    for (;;) {
        const enum pipeline_stage stage = queue->stage;
        if (stage == STAGE_IDLE && queue->waiting.count)
            ask_for_files(queue);
        else if (stage == STAGE_QUEUED && crash_files_advance(&queue->files))
            start_analyzer(queue);
        else if (stage == STAGE_ANALYZING && helper_collect(&queue->helper))
            start_recorder(queue);
        else if (stage == STAGE_RECORDING && helper_collect(&queue->helper))
            finish(queue);
        if (queue->stage == stage)
            return stage == STAGE_IDLE;
    }
}
