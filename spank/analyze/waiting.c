// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/waiting.h"

#include <inttypes.h>
#include <string.h>

#include "lib/hash.h"
#include "lib/text.h"
#include "spank/analyze/backtrace.h"
#include "spank/analyze/libraries/mpi.h"
#include "spank/analyze/script.h"
#include "spank/analyze/signature.h"
#include "spank/protocol/programs.h"
#include "spank/record/describe.h"
#include "spank/record/facts.h"
#include "spank/record/group.h"
#include "spank/record/ranges.h"
#include "spank/record/stack.h"
#include "spank/record/whereabouts.h"

static bool is_supervising(const struct record *record)
{
    const char *executable = record->executable ? record->executable : "";
    const char *name = record->process_name ? record->process_name : "";
    if (program_is_launcher(executable) || program_is_launcher(name))
        return true;
    if (!program_is_wrapper(executable) && !program_is_wrapper(name))
        return false;
    const char *call = record->frames.count ? record->frames.items->function : NULL;
    return call ? strstr(call, "wait") || strstr(call, "sigsuspend")
                : !record->frames.count && record->activity.state != ACTIVITY_BUSY;
}

// Keeps the innermost frames, and puts the one at *culprit last if it is further out.
static void keep_innermost(struct record_frames *frames, int64_t *culprit)
{
    const int64_t last = RECORD_MAX_THREAD_FRAMES - 1;
    if (*culprit > last) {
        frames->items[last] = TAKE(frames->items[*culprit], frames->items[last]);
        *culprit = last;
    }
    record_frames_truncate(frames, RECORD_MAX_THREAD_FRAMES);
}

// A thread that waits in a library's code alone is a pool's idle worker.
static void add_thread(struct record *record, const struct batch_crash *crash,
                       const struct event_thread *raw, const struct unwound *stack,
                       struct object_cache *objects)
{
    AUTO_RECORD struct record own = record_init();
    own.kind = KIND_STACK;
    backtrace_innermost(&own.frames, RECORD_MAX_FRAMES, stack, objects, &crash->image);
    script_add_frames(&own, &crash->image, raw->thread_pointer, objects);
    own.culprit_frame = signature_find_culprit(&own);
    struct record_thread thread = {.thread_id = raw->own_tid,
                                   .running = raw->state.flags & THREAD_WAS_RUNNING,
                                   .culprit_frame = own.culprit_frame,
                                   .culprit_script_frame = own.culprit_script_frame};
    const struct record_frame *script = describe_script_culprit(&own);
    const struct record_frame *native = describe_native_culprit(&own);
    if (script && describe_installed_name(script->file))
        thread.culprit_script_frame = RECORD_UNKNOWN;
    if (!native || !native->module || native->interpreter || script ||
        (describe_installed_name(native->module) &&
         strcmp(native->module, crash->executable.path) != 0))
        thread.culprit_frame = RECORD_UNKNOWN;
    if (!thread.running && !script && thread.culprit_frame < 0)
        return;
    keep_innermost(&own.frames, &thread.culprit_frame);
    keep_innermost(&own.script_frames, &thread.culprit_script_frame);
    thread.name = *raw->name ? xstrdup(raw->name) : NULL;
    thread.frames = TAKE(own.frames, (struct record_frames){0});
    thread.script_frames = TAKE(own.script_frames, (struct record_frames){0});
    VECTOR_PUSH(&record->threads, thread);
}

static int compare_threads(const void *left, const void *right)
{
    const struct record_thread *a = left;
    const struct record_thread *b = right;
    const int order = COMPARE(!whereabouts_of_thread(a), !whereabouts_of_thread(b));
    return order ? order : COMPARE(a->thread_id, b->thread_id);
}

static void add_threads(struct record *record, const struct batch_crash *crash,
                        const struct machine *machine, struct object_cache *objects)
{
    AUTO_FREE struct unwound *stack = xcalloc(1, sizeof *stack);
    for (size_t i = 0; i < MIN(crash->thread_count, RECORD_MAX_LIST); i++) {
        const struct event_thread *raw = &crash->threads[i];
        unwind(stack, machine, objects, &crash->image, &(struct thread_end){.fatal = raw->state});
        add_thread(record, crash, raw, stack, objects);
    }
    VECTOR_SORT(&record->threads, compare_threads);
}

// Where within its own function a busy process happens to be, and what that has called, is chance.
static void assign_signature(struct record *record)
{
    const struct record_activity *activity = &record->activity;
    AUTO_STRBUF struct strbuf key = {0};
    strbuf_printf(&key, "%s\n%s\n%s\n%s", describe_program(record),
                  activity->waiting_in ? activity->waiting_in
                                       : record_activity_names[activity->state],
                  activity->kernel_function ? activity->kernel_function : "",
                  activity->supervising ? "supervising" : "");
    AUTO(stack_free) struct merged_stack stack = stack_merge(record, STACK_FOLDED);
    const size_t first = stack_index(&stack, describe_culprit(record));
    for (size_t i = first; i < stack.count && !activity->supervising; i++) {
        struct record_frame frame = *stack.items[i].frame;
        if (i == first && !activity->waiting_in && activity->state != ACTIVITY_IDLE)
            frame.line = frame.offset.known = 0;
        strbuf_putc(&key, '\n');
        group_frame_key(&key, &frame);
    }
    record->signature = xasprintf("%016" PRIx64, hash_text(key.data));
}

void waiting_describe(struct record *record, const struct event_step *step,
                      const struct batch_crash *crash, const struct machine *machine,
                      struct object_cache *objects)
{
    const char *call = mpi_find_call(record);
    record->cause = facts_cause(step, &crash->event);
    record->activity.waiting_in = call && mpi_call_waits(call) ? xstrdup(call) : NULL;
    record->activity.supervising = is_supervising(record);
    record->culprit_frame = signature_find_culprit(record);
    if (!record->activity.supervising)
        add_threads(record, crash, machine, objects);
    assign_signature(record);
}

void waiting_merge(struct record *record, const struct record *other)
{
    AUTO(ranges_free) struct ranges ranks = {0};
    ranges_add_ranks(&ranks, record);
    ranges_add_ranks(&ranks, other);
    struct strbuf list = {0};
    ranges_fold(&list, &ranks);
    free(TAKE(record->ranks, list.data));
    record->count += other->count;
    record->activity.seconds = MIN(record->activity.seconds, other->activity.seconds);
}
