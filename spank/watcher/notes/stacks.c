// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/notes/stacks.h"

#include <string.h>

#include "lib/number.h"
#include "lib/timestamp.h"
#include "spank/protocol/programs.h"
#include "spank/watcher/live/sampler.h"

#define QUIET_MS 200
#define MOST_STACKS 4096
#define MOST_ANSWER_BYTES 32

void stacks_request(struct stacks *stacks, const struct step_state *state)
{
    stacks->occasion = EVENT_AT_REQUEST;
    stacks->stage = STACKS_SAMPLING;
    sampler_start_job(&stacks->helper, state);
}

// Healthy jobs kill their own helpers all the time. Only a launcher ends ranks.
static bool is_of_interest(const struct event *event)
{
    return event->sender.origin == EVENT_FROM_SLURM || program_is_launcher(event->sender.name);
}

static void take_new_notes(struct stacks *stacks, struct step_state *state)
{
    VECTOR_FOREACH(note, &state->stacks) {
        if (is_of_interest(&note->crash->event) && stacks->notes.count < MOST_STACKS) {
            VECTOR_PUSH(&stacks->notes, *note);
            stacks->news_ms = timestamp_monotonic_ms();
        } else {
            note_free(note);
        }
    }
    VECTOR_FREE(&state->stacks);
}

// After these, the answer cannot change.
static bool is_final(uint32_t occasion)
{
    return occasion != EVENT_NO_OCCASION && occasion != EVENT_AT_KILL;
}

static void begin_round(struct stacks *stacks, struct note_queue *queue)
{
    const struct step_state *state = queue->state;
    stacks->news_ms = timestamp_monotonic_ms();
    stacks->is_first_round = false;
    stacks->stage = is_final(stacks->occasion) ? STACKS_GATHERING : STACKS_ASKING;
    if (stacks->stage != STACKS_ASKING)
        return;
    AUTO_CLOSE int batch = stages_seal_batch(&state->description.step, &(struct strbuf){0});
    stages_start_recorder(queue->stages, &stacks->helper, "--why",
                          (struct helper_plan){.input = batch,
                                               .analyses = -1,
                                               .slot = -1,
                                               .seconds = state->options.timeout_seconds,
                                               .most_output = MOST_ANSWER_BYTES});
}

// The occasion, and "batch" if the job has a script. With no answer, only a failure would count.
static void take_answer(struct stacks *stacks)
{
    const char *text = strbuf_text(&stacks->helper.output.text);
    uint64_t occasion = EVENT_AT_KILL;
    number_scan(&text, EVENT_AT_KILL, &occasion);
    stacks->has_batch_step = strstr(text, "batch");
    stacks->is_first_round = occasion != stacks->occasion;
    if (stacks->is_first_round)
        stacks->done.count = 0;
    stacks->occasion = (uint32_t)occasion;
    stacks->stage = STACKS_GATHERING;
}

static bool is_wanted(const struct stacks *stacks, const struct step_state *state)
{
    const struct event_step *step = &state->description.step;
    if (stacks->occasion != EVENT_AT_KILL)
        return stacks->occasion != EVENT_AT_CANCEL || step->report == EVENT_REPORT_FULL;
    VECTOR_FOREACH(note, &stacks->notes)
        if (crash_launcher_rank(note->crash) != EVENT_NONE)
            return true;
    return step->total_tasks > 1 || step->report == EVENT_REPORT_FULL;
}

// Drops the stacks that have been recorded, and adds to the rest what the last survey knows.
static void complete_notes(struct stacks *stacks, const struct step_state *state)
{
    AUTO(survey_free) struct survey survey = survey_load(state);
    size_t kept = 0;
    VECTOR_FOREACH(note, &stacks->notes) {
        struct event *event = &note->crash->event;
        const struct process_activity *process = survey_find(&survey, event->pid);
        if (pid_list_has(&stacks->done, event->pid)) {
            note_free(note);
            continue;
        }
        VECTOR_PUSH(&stacks->done, event->pid);
        if (process && !crash_find_chunk(note->crash, EVENT_CHUNK_ACTIVITY))
            crash_add_chunk(note->crash, EVENT_CHUNK_ACTIVITY, 0, &process->activity,
                            sizeof process->activity);
        if (event->sender.origin == EVENT_FROM_STEP)
            event->flags |= EVENT_HAS_LAUNCHER;
        event->sender = (struct event_sender){0};
        stacks->notes.items[kept++] = *note;
    }
    stacks->notes.count = kept;
}

// At a time limit one node speaks for all: the one with the job's script, or else the step's first.
static bool speaks(const struct stacks *stacks, const struct event_step *step)
{
    if (!stacks->is_first_round)
        return stacks->occasion == EVENT_AT_REQUEST;
    if (stacks->occasion == EVENT_AT_TIME_LIMIT && stacks->has_batch_step)
        return step->step_id == EVENT_STEP_BATCH;
    return step->node_index == 0 || stacks->occasion == EVENT_AT_KILL ||
           stacks->occasion == EVENT_AT_CANCEL;
}

static void end_round(struct stacks *stacks, struct note_queue *queue)
{
    const struct event_step *step = &queue->state->description.step;
    if (stacks->occasion != EVENT_AT_REQUEST)
        complete_notes(stacks, queue->state);
    note_queue_add(queue,
                   (struct note_batch){TAKE(stacks->notes, (note_list){0}), stacks->occasion,
                                       speaks(stacks, step) ? step->report : EVENT_REPORT_OFF});
    stacks->stage = STACKS_IDLE;
}

// BPF never sees a process that ignores the signal or cannot be woken.
static void sample_the_rest(struct stacks *stacks, const struct step_state *state)
{
    pid_list taken = {0};
    VECTOR_FOREACH(note, &stacks->notes)
        VECTOR_PUSH(&taken, note->crash->event.pid);
    sampler_start_step(&stacks->helper, state, &taken,
                       state->layer != EVENT_LAYER_BPF && stacks->occasion != EVENT_AT_KILL);
    VECTOR_FREE(&taken);
    stacks->stage = STACKS_SAMPLING;
}

static void gather(struct stacks *stacks, struct note_queue *queue)
{
    const struct step_state *state = queue->state;
    const bool is_quiet = timestamp_monotonic_ms() - stacks->news_ms >= QUIET_MS;
    if (!is_quiet && (stacks->occasion == EVENT_AT_KILL || is_wanted(stacks, state)))
        return;
    const bool has_slurm_ended = TAKE(stacks->endings, state->endings) != state->endings;
    if (!is_wanted(stacks, state)) {
        note_list_free(&stacks->notes);
        stacks->stage = STACKS_IDLE;
    } else if (has_slurm_ended && stacks->is_first_round) {
        sample_the_rest(stacks, state);
    } else {
        end_round(stacks, queue);
    }
}

bool stacks_advance(struct stacks *stacks, struct note_queue *queue)
{
    struct step_state *state = queue->state;
    take_new_notes(stacks, state);
    if (stacks->stage == STACKS_IDLE && step_state_wants_stacks(state) &&
        (stacks->notes.count || stacks->endings != state->endings))
        begin_round(stacks, queue);
    if (stacks->stage == STACKS_ASKING && helper_collect(&stacks->helper))
        take_answer(stacks);
    if (stacks->stage == STACKS_GATHERING)
        gather(stacks, queue);
    if (stacks->stage == STACKS_SAMPLING && helper_collect(&stacks->helper)) {
        sampler_take(&stacks->notes, &stacks->helper);
        end_round(stacks, queue);
    }
    return stacks->stage == STACKS_IDLE;
}
