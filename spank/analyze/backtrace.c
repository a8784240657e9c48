// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/backtrace.h"

#include <string.h>

#include "spank/analyze/overwritten.h"
#include "spank/analyze/runtime.h"

struct record_module *backtrace_module(struct record *record, const char *path,
                                       const struct image *image)
{
    VECTOR_FOREACH(module, &record->modules)
        if (!strcmp(module->path, path))
            return module;
    if (record->modules.count == RECORD_MAX_MODULES)
        return NULL;
    VECTOR_PUSH(&record->modules, (struct record_module){
                                      .path = xstrdup(path),
                                      .build_id = image ? image_build_id(image) : NULL,
                                  });
    return &record->modules.items[record->modules.count - 1];
}

static const char *module_of(const struct place *place)
{
    if (!place->mapping || !(place->mapping->access & SNAPSHOT_EXECUTE))
        return NULL;
    if (place->mapping->is_vdso)
        return "[vdso]";
    return *place->mapping->file.path ? place->mapping->file.path : NULL;
}

static void add_frames(struct record *record, const struct unwound_frame *unwound,
                       const struct place *place)
{
    const char *module = module_of(place);
    const struct symbol_chain *chain = NULL;
    // The C library's lines help no one, and unpacking them takes longer than all the rest.
    if (module && place->image)
        chain = symbols_at(&place->image->symbols, place->image->module, place->address,
                           !runtime_is_c_library(module));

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
                    });
    }
}

static void add_module(struct record *record, const struct batch_crash *crash, struct place *place)
{
    const struct batch_file *file = &place->mapping->file;
    const bool is_overwritten = overwritten_is_certain(crash, file);
    if (is_overwritten)
        place->image = NULL;
    const size_t count = record->modules.count;
    struct record_module *module = backtrace_module(record, module_of(place), place->image);
    if (record->modules.count > count)
        module->changed = is_overwritten || overwritten_is_possible(crash, file);
}

void backtrace_describe(struct record *record, const struct unwound *stack, struct images *images,
                        const struct batch_crash *crash)
{
    size_t i = 0;
    for (; i < stack->count && record->frames.count < RECORD_MAX_FRAMES; i++) {
        const struct unwound_frame *frame = &stack->frames[i];
        struct place place = images_locate(images, crash, frame->pc - frame->after_call);
        if (module_of(&place))
            add_module(record, crash, &place);
        add_frames(record, frame, &place);
    }
    if (stack->count && (i < stack->count || !stack->complete))
        VECTOR_PUSH(&record->dropped, xstrdup("outer frames"));
}
