// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/notes/hung-handler.h"

#include <string.h>
#include <time.h>

#include "spank/watcher/live/sampler.h"

// A signal frame holds the interrupted sp and pc side by side. This spares most of the analyses.
static bool has_signal_frame(const struct crash *crash)
{
    const uint64_t pair[] = {crash->event.fault.sp, crash->event.fault.pc};
    return memmem(strbuf_text(&crash->chunks), crash->chunks.length, pair, sizeof pair);
}

static bool is_known(const struct step_state *state, uint32_t pid)
{
    return pid_list_has(&state->hung_pids, pid) || step_state_find_dying(state, pid);
}

static void take_sample(struct hung_handlers *handlers, struct note_queue *queue)
{
    struct note_batch batch = {.report = queue->state->description.step.report};
    sampler_take(&batch.notes, &handlers->sampler);
    if (batch.notes.count && has_signal_frame(batch.notes.items->crash) &&
        !is_known(queue->state, handlers->fault.pid))
        note_queue_add(queue, batch);
    else
        note_list_free(&batch.notes);
    handlers->fault.time_ns = 0;
}

void hung_handlers_advance(struct hung_handlers *handlers, struct note_queue *queue)
{
    struct step_state *state = queue->state;
    if (handlers->fault.time_ns && helper_collect(&handlers->sampler))
        take_sample(handlers, queue);
    for (size_t i = 0; i < STEP_RECENT_FAULTS && !handlers->fault.time_ns && !queue->waiting.count;
         i++) {
        struct handled_fault *fault = &state->faults[i];
        if (!fault->time_ns || time(NULL) - fault->time_ns / 1000000000 <= EVENT_HUNG_SECONDS)
            continue;
        handlers->fault = TAKE(*fault, (struct handled_fault){0});
        sampler_start_fault(&handlers->sampler, state, &handlers->fault);
    }
}
