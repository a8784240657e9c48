// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/backtrace.h"

#include <string.h>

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

static void add_frames(struct record *record, const struct unwound_frame *unwound,
                       const struct code_place *place)
{
    const char *module = mapping_code_name(place->mapping);
    const struct symbol_chain *chain = code_place_symbols(place);

    const size_t count = chain ? chain->links.count : 1;
    for (size_t i = 0; i < count && record->frames.count < RECORD_MAX_FRAMES; i++) {
        const struct symbol symbol = chain ? chain->links.items[i] : (struct symbol){0};
        VECTOR_PUSH(&record->frames,
                    (struct record_frame){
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

static void add_module(struct record *record, const struct batch_crash *crash,
                       struct code_place *place)
{
    const struct process_file *file = &place->mapping->file;
    const bool is_overwritten = overwritten_is_certain(crash, file);
    if (is_overwritten)
        place->object = NULL;
    const size_t count = record->modules.count;
    struct record_module *module =
        backtrace_module(record, mapping_code_name(place->mapping), place->object);
    if (record->modules.count > count)
        module->changed = is_overwritten || overwritten_is_possible(crash, file);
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
        if (mapping_code_name(place.mapping))
            add_module(record, crash, &place);
        add_frames(record, frame, &place);
    }
    if (stack->count && (i < stack->count || !stack->complete))
        VECTOR_PUSH(&record->dropped, xstrdup("outer frames"));
}
