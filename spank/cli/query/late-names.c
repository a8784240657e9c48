// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/query/late-names.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/object_file.h"

static bool is_unnamed_in(const struct record_frame *frame, const struct record_module *module)
{
    return !frame->function && frame->offset.known && frame->module &&
           !strcmp(frame->module, module->path);
}

// A file at one of the paths may be stripped, with a debug file that libdw then finds. Nobody reads
// the files of another user, which could attack whoever parses them.
static struct object_file *find_object(struct object_cache *objects, const struct record *record,
                                       const struct record_module *module)
{
    const char *const paths[] = {module->copy, module->host_path, module->path};
    struct object_file *object = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(paths) && !object && record->user_id == geteuid(); i++)
        object = paths[i] ? object_cache_open_path(objects, paths[i], module->build_id) : NULL;
    return object ? object : object_cache_open_build_id(objects, module->build_id);
}

// The list keeps its length, so the frame gets the function that holds any inlined ones.
static bool name_frame(struct record_frame *frame, struct object_file *object)
{
    const struct symbol_chain *chain =
        symbols_at(&object->symbols, object->module, frame->offset.value, true);
    const struct symbol *symbol = &chain->links.items[chain->links.count - 1];
    if (!symbol->function)
        return false;
    frame->function = xstrdup(symbol->function);
    free(frame->file);
    frame->file = xstrdup(symbol->file);
    frame->line = symbol->line > 0 ? symbol->line : RECORD_UNKNOWN;
    return true;
}

static void name_frames(struct object_cache *objects, struct record *record,
                        struct record_module *module)
{
    struct object_file *object = find_object(objects, record, module);
    if (!object)
        return;
    bool is_whole = true;
    VECTOR_FOREACH(frame, &record->frames)
        if (is_unnamed_in(frame, module))
            is_whole &= name_frame(frame, object);
    VECTOR_FOREACH(thread, &record->threads)
        VECTOR_FOREACH(frame, &thread->frames)
            if (is_unnamed_in(frame, module))
                name_frame(frame, object);
    if (is_whole)
        free(TAKE(module->unnamed_because, NULL));
}

// The C library's and an interpreter's unnamed frames are not worth a download.
void late_names_add(struct record *records, size_t count)
{
    AUTO(object_cache_free) struct object_cache objects = {.may_ask_servers = true};
    for (struct record *record = records; record < records + count; record++)
        VECTOR_FOREACH(module, &record->modules)
            if (module->unnamed_because && module->path && module->build_id)
                name_frames(&objects, record, module);
}
