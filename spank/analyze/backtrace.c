// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/backtrace.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/loaded_header.h"
#include "lib/debug/paths.h"
#include "spank/analyze/libraries/runtime.h"
#include "spank/analyze/overwritten.h"
#include "spank/analyze/process.h"

struct record_module *backtrace_module(struct record *record, const char *path,
                                       const struct object_file *object)
{
    VECTOR_FOREACH(module, &record->modules)
        if (!strcmp(module->path, path))
            return module;
    if (record->modules.count == RECORD_MAX_MODULES)
        return NULL;
    VECTOR_PUSH(&record->modules, (struct record_module){
                                      .path = xstrdup(path),
                                      .build_id = object ? object_file_build_id(object) : NULL,
                                  });
    return &record->modules.items[record->modules.count - 1];
}

static void add_frames(struct record_frames *frames, size_t most,
                       const struct unwound_frame *unwound, const struct code_place *place)
{
    const char *module = mapping_code_name(place->mapping);
    const struct symbol_chain *chain = code_place_symbols(place);

    const size_t count = chain ? chain->links.count : 1;
    for (size_t i = 0; i < count && frames->count < most; i++) {
        const struct symbol symbol = chain ? chain->links.items[i] : (struct symbol){0};
        VECTOR_PUSH(frames, (struct record_frame){
                                .function = xstrdup(symbol.function),
                                .module = xstrdup(module),
                                .file = xstrdup(symbol.file),
                                .line = symbol.line > 0 ? symbol.line : RECORD_UNKNOWN,
                                .address = RECORD_ADDRESS(unwound->pc),
                                .offset = {.known = module, .value = module ? place->address : 0},
                                .inlined = i + 1 < count,
                                .interpreter = module && process_is_interpreter(module),
                            });
    }
}

// The path at which we reach a file that a contained process saw elsewhere, or null.
static char *find_host_path(const struct process_file *file)
{
    AUTO_FREE char *path = file->fd >= 0 ? paths_of(file->fd) : NULL;
    struct stat held;
    struct stat named;
    return path && strcmp(path, file->path) != 0 && !fstat(file->fd, &held) &&
                   !stat(path, &named) && held.st_dev == named.st_dev && held.st_ino == named.st_ino
               ? TAKE(path, NULL)
               : NULL;
}

static bool is_another_build(const struct code_place *place, const struct process_image *image,
                             const char *loaded_id)
{
    if (!place->object)
        return false;
    AUTO_FREE char *id = loaded_id ? object_file_build_id(place->object) : NULL;
    return id ? strcmp(id, loaded_id) != 0
              : !object_file_is_loaded(place->object, image, place->mapping);
}

// Takes away the place's object if that is not the file that ran.
static struct record_module *add_module(struct record *record, const struct batch_crash *crash,
                                        struct code_place *place)
{
    const struct mapping *mapping = place->mapping;
    const struct process_file *file = &mapping->file;
    // After an overwrite, the header in memory is the new file's too.
    const bool is_overwritten = overwritten_is_certain(crash, file);
    AUTO_FREE char *loaded_id =
        is_overwritten ? NULL : loaded_header_build_id(&crash->image, mapping);
    const bool is_replaced = is_another_build(place, &crash->image, loaded_id);
    if (is_overwritten || is_replaced)
        place->object = NULL;
    const size_t count = record->modules.count;
    struct record_module *module =
        backtrace_module(record, mapping_code_name(mapping), place->object);
    if (record->modules.count == count)
        return module;
    module->unloaded = mapping->unloaded_ns;
    module->changed = is_overwritten || (!module->unloaded && overwritten_is_possible(crash, file));
    module->host_path = find_host_path(file);
    if (!module->build_id)
        module->build_id = TAKE(loaded_id, NULL);
    return module;
}

// Null if no name is missing that the user would want.
static const char *why_unnamed(const struct record_module *module, const struct record_frame *frame,
                               const struct code_place *place, const struct event *event)
{
    if (frame->function || place->mapping->is_vdso)
        return NULL;
    if (place->object)
        return frame->interpreter || runtime_has_frame(frame) ? NULL : "the file is stripped";
    if (module->changed)
        return "the file changed while the program ran";
    if (module->unloaded || place->mapping->file.deleted)
        return "the file was deleted or replaced before the crash";
    return event->flags & EVENT_CONTAINED ? "the file could not be reached in its container"
                                          : "the file could not be read after the crash";
}

// For a debugger, which needs the program even if no frame is in it.
static void add_contained_program(struct record *record, const struct batch_crash *crash)
{
    AUTO_FREE char *host_path = find_host_path(&crash->executable);
    struct record_module *module =
        host_path ? backtrace_module(record, crash->executable.path, NULL) : NULL;
    if (module && !module->host_path)
        module->host_path = TAKE(host_path, NULL);
}

// Go makes a fault look like a call, but the address is that of the faulty instruction itself.
static bool follows_go_fault(const struct record *record)
{
    const char *last =
        record->frames.count ? record->frames.items[record->frames.count - 1].function : NULL;
    return last && !strcmp(last, "runtime.sigpanic");
}

void backtrace_describe(struct record *record, const struct unwound *stack,
                        struct object_cache *objects, const struct batch_crash *crash)
{
    size_t i = 0;
    for (; i < stack->count && record->frames.count < RECORD_MAX_FRAMES; i++) {
        const struct unwound_frame *frame = &stack->frames[i];
        const bool after_call = frame->after_call && !follows_go_fault(record);
        struct code_place place =
            object_cache_locate(objects, &crash->image, frame->pc - after_call);
        struct record_module *module =
            mapping_code_name(place.mapping) ? add_module(record, crash, &place) : NULL;
        add_frames(&record->frames, RECORD_MAX_FRAMES, frame, &place);
        if (module && !module->unnamed_because)
            module->unnamed_because = xstrdup(why_unnamed(
                module, &record->frames.items[record->frames.count - 1], &place, &crash->event));
    }
    add_contained_program(record, crash);
    if (stack->count && (i < stack->count || !stack->complete))
        VECTOR_PUSH(&record->dropped, xstrdup("outer frames"));
}

void backtrace_innermost(struct record_frames *frames, size_t most, const struct unwound *stack,
                         struct object_cache *objects, const struct process_image *image)
{
    for (size_t i = 0; i < stack->count && frames->count < most; i++) {
        const struct unwound_frame *frame = &stack->frames[i];
        const struct code_place place =
            object_cache_locate(objects, image, frame->pc - frame->after_call);
        add_frames(frames, most, frame, &place);
    }
}
