// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/threads.h"

#include <string.h>

#include "lib/cleanup.h"
#include "spank/analyze/backtrace.h"
#include "spank/analyze/libraries/runtime.h"
#include "spank/analyze/process.h"

enum {
    MOST_UNWOUND_THREADS = 64 // a core has them all
};

static const char *module_of(const struct process_image *image, const struct unwound_frame *frame)
{
    return mapping_code_name(process_image_mapping(image, frame->pc - frame->after_call));
}

// Whether the thread is in a call of the library from outside it. A thread that the library itself
// started has only a runtime below it.
static bool has_called(const struct process_image *image, const struct unwound *stack,
                       const char *library)
{
    bool has_caller = !stack->complete;
    for (size_t i = stack->count; i-- > 0;) {
        const char *module = module_of(image, &stack->frames[i]);
        if (module && !strcmp(module, library))
            return has_caller;
        has_caller |= !module || !runtime_has_module(module);
    }
    return false;
}

static bool may_come_from_race(enum crash_cause cause)
{
    return cause == CAUSE_NULL_POINTER || cause == CAUSE_INVALID_ADDRESS ||
           cause == CAUSE_PROTECTION_FAULT || cause == CAUSE_CALL_INTO_UNMAPPED ||
           cause == CAUSE_HEAP_CORRUPTION || cause == CAUSE_ASSERTION || cause == CAUSE_ABORT;
}

// The library that the program had called when it crashed, or null.
static const char *find_library(const struct record *record, const struct batch_crash *crash,
                                const struct unwound *stack)
{
    for (size_t i = 0; i < stack->count && may_come_from_race(record->cause); i++) {
        const struct mapping *mapping = process_image_mapping(&crash->image, stack->frames[i].pc);
        const char *module = module_of(&crash->image, &stack->frames[i]);
        if (module ? runtime_has_module(module)
                   : i == 0 && record->cause == CAUSE_CALL_INTO_UNMAPPED)
            continue;
        const bool is_library = module && strcmp(module, crash->executable.path) != 0 &&
                                !process_is_interpreter(module) &&
                                !(mapping && mapping->unloaded_ns);
        return is_library && has_called(&crash->image, stack, module) ? module : NULL;
    }
    return NULL;
}

// A library that makes its callers wait for a lock is meant to have several.
static bool waits_for_lock(const struct record_frames *frames)
{
    VECTOR_FOREACH(frame, frames) {
        const char *name = frame->function ? frame->function : "";
        if (!runtime_has_frame(frame))
            break;
        if (strstr(name, "pthread_mutex_") || strstr(name, "pthread_cond_") ||
            strstr(name, "pthread_rwlock_"))
            return true;
    }
    return false;
}

static int compare_threads(const void *left, const void *right)
{
    const struct record_thread *a = left;
    const struct record_thread *b = right;
    return a->in_library != b->in_library ? COMPARE(b->in_library, a->in_library)
                                          : COMPARE(a->thread_id, b->thread_id);
}

static void conclude_concurrent_use(struct record *record, const char *library, int64_t threads)
{
    record->concurrent_use = (struct record_concurrent_use){xstrdup(library), threads};
    free(record->advice);
    record->advice = xasprintf("Check whether %s is thread-safe. If it is not, call it from one "
                               "thread at a time. If the program also crashes with one thread, the "
                               "cause is another.",
                               basename(library));
}

void threads_describe(struct record *record, const struct batch_crash *crash,
                      const struct unwound *stack, const struct machine *machine,
                      struct object_cache *objects)
{
    // The files of an overwritten library would give wrong names.
    if (!crash->thread_count || record->cause == CAUSE_FILE_CHANGED)
        return;
    const char *library = find_library(record, crash, stack);
    AUTO_FREE struct unwound *other = xcalloc(1, sizeof *other);
    int64_t inside = 0;
    for (size_t i = 0; i < MIN(crash->thread_count, MOST_UNWOUND_THREADS); i++) {
        const struct event_thread *raw = &crash->threads[i];
        struct record_thread thread = {.thread_id = raw->own_tid,
                                       .name = *raw->name ? xstrdup(raw->name) : NULL,
                                       .culprit_frame = RECORD_UNKNOWN,
                                       .culprit_script_frame = RECORD_UNKNOWN};
        unwind(other, machine, objects, &crash->image, &(struct thread_end){.fatal = raw->state});
        backtrace_innermost(&thread.frames, RECORD_MAX_THREAD_FRAMES, other, objects,
                            &crash->image);
        thread.in_library =
            library && has_called(&crash->image, other, library) && !waits_for_lock(&thread.frames);
        inside += thread.in_library;
        VECTOR_PUSH(&record->threads, thread);
    }
    VECTOR_SORT(&record->threads, compare_threads);
    if (inside)
        conclude_concurrent_use(record, library, inside);
}
