// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/signature.h"

#include <inttypes.h>
#include <string.h>

#include "lib/hash.h"
#include "spank/analyze/libraries/mpi.h"
#include "spank/analyze/libraries/runtime.h"
#include "spank/record/describe.h"

enum {
    SIGNIFICANT_FRAMES = 4
};

static bool is_own(const struct record_frame *frame)
{
    return frame->module && !runtime_has_frame(frame);
}

int64_t signature_find_culprit(const struct record *record)
{
    const size_t in_mpi = record->kind == KIND_CRASH ? 0 : mpi_count_frames(record);
    int64_t fallback = RECORD_UNKNOWN;
    bool in_compiled_script = false; // which has no name, but is not the interpreter's fault
    VECTOR_FOREACH(frame, &record->frames) {
        if ((size_t)(frame - record->frames.items) < in_mpi)
            continue;
        in_compiled_script |= !frame->module && record->cause != CAUSE_CALL_INTO_UNMAPPED;
        if (is_own(frame) && !frame->interpreter)
            return frame - record->frames.items;
        if (is_own(frame) && fallback < 0 && !in_compiled_script)
            fallback = frame - record->frames.items;
    }
    return fallback;
}

// One bad pointer is null in one run, and in the next points at nothing or at protected memory.
static const char *name_bug(enum crash_cause cause)
{
    const bool is_bad_pointer = cause == CAUSE_INVALID_ADDRESS || cause == CAUSE_PROTECTION_FAULT;
    return record_cause_names[is_bad_pointer ? CAUSE_NULL_POINTER : cause];
}

// A function's name outlasts a rebuild. A library that is compiled at run time changes its name,
// but not its build id.
static char *identify(const struct record *record, const struct record_frame *frame)
{
    if (frame->function)
        return xstrdup(frame->function);
    const char *module = basename(frame->module);
    VECTOR_FOREACH(known, &record->modules)
        if (known->build_id && !strcmp(known->path, frame->module))
            module = known->build_id;
    return xasprintf("%s+%" PRIx64, module, frame->offset.value);
}

// Stops at a runtime's frame: below one, OpenMP's first thread differs from the others.
static void add_innermost(struct strbuf *key, const struct record *record, size_t first)
{
    const size_t end = MIN(record->frames.count, first + SIGNIFICANT_FRAMES);
    for (size_t i = first; i < end && is_own(&record->frames.items[i]); i++) {
        AUTO_FREE char *name = identify(record, &record->frames.items[i]);
        strbuf_printf(key, "\n%s", name);
    }
}

// Where in its cycle a recursion runs out of stack is chance, so take the least of the frames that
// repeat. Returns false if none does.
static bool add_recursion(struct strbuf *key, const struct record *record)
{
    AUTO_FREE char *least = NULL;
    VECTOR_FOREACH(frame, &record->frames) {
        size_t repeats = 0;
        VECTOR_FOREACH(other, &record->frames)
            repeats += other->address.value == frame->address.value && !other->inlined;
        if (repeats < 3 || !is_own(frame))
            continue;
        AUTO_FREE char *name = identify(record, frame);
        if (!least || strcmp(name, least) < 0) {
            free(least);
            least = TAKE(name, NULL);
        }
    }
    if (least)
        strbuf_printf(key, "\n%s", least);
    return least;
}

// One function of a script often calls a library in many places. The text of the line tells them
// apart and, unlike its number, outlasts edits elsewhere.
static void add_script_line(struct strbuf *key, const struct record_frame *frame, const char *text)
{
    strbuf_printf(key, "\n%s\n%s\n", basename(frame->file), frame->function);
    if (text)
        strbuf_puts(key, text);
    else
        strbuf_printf(key, "%" PRId64, frame->line);
}

void signature_assign(struct record *record, const char *script_line)
{
    AUTO_STRBUF struct strbuf key = {0};
    record->culprit_frame = signature_find_culprit(record);
    // A race ends in many ways and places.
    const char *raced = record->concurrent_use.library;
    strbuf_printf(&key, "%s\n%s", describe_program(record),
                  raced ? basename(raced) : name_bug(record->cause));
    // For these the stack says only what the process happened to be doing.
    const bool stack_matters =
        !raced && record->cause != CAUSE_OUT_OF_MEMORY && record->cause != CAUSE_KILLED &&
        record->cause != CAUSE_FILE_CHANGED && record->cause != CAUSE_HEAP_CORRUPTION;
    if (record->cause == CAUSE_KILLED && record->signal)
        strbuf_printf(&key, "\n%s", record->signal);
    if (stack_matters && record->culprit_frame >= 0 &&
        !(record->cause == CAUSE_STACK_OVERFLOW && add_recursion(&key, record)))
        add_innermost(&key, record, (size_t)record->culprit_frame);
    if (stack_matters && describe_script_culprit(record))
        add_script_line(&key, describe_script_culprit(record), script_line);
    record->signature = xasprintf("%016" PRIx64, hash_text(key.data));
}
