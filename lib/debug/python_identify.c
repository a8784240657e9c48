// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/python_identify.h"

#include <string.h>

#include "lib/macros.h"
#include "lib/text.h"

// What follows "python" in the name of the file, or null.
static const char *name_suffix(const char *path)
{
    static const char *const prefixes[] = {"python", "libpython", "platform-python"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (text_starts_with(basename(path), prefixes[i]))
            return basename(path) + strlen(prefixes[i]);
    return NULL;
}

bool python_has_usual_name(const char *path)
{
    return name_suffix(path);
}

static int minor_from_name(const char *path)
{
    const char *suffix = name_suffix(path);
    const long minor = suffix && text_starts_with(suffix, "3.") ? strtol(suffix + 2, NULL, 10) : 0;
    return minor > 0 && minor <= UINT8_MAX ? (int)minor : 0;
}

static int minor_from_symbols(struct object_file *object)
{
    // Py_Version came with 3.11. Each earlier version is known by a function that it added.
    static const struct {
        int minor;
        const char *function;
    } additions[] = {{10, "Py_NewRef"},
                     {9, "PyFrame_GetCode"},
                     {8, "PyConfig_Clear"},
                     {7, "PyContext_New"},
                     {6, "PyOS_FSPath"}};
    if (!symbols_find(&object->symbols, object->module, PYTHON_EVALUATOR))
        return 0;
    const uint64_t address = symbols_find(&object->symbols, object->module, "Py_Version");
    uint32_t version = 0;
    if (address)
        return object_file_read(object, address, &version, sizeof version) && version >> 24 == 3
                   ? (int)(version >> 16 & UINT8_MAX)
                   : 0;
    for (size_t i = 0; i < ARRAY_SIZE(additions); i++)
        if (symbols_find(&object->symbols, object->module, additions[i].function))
            return additions[i].minor;
    return 0;
}

int python_identify(struct object_cache *objects, const struct process_image *image,
                    const struct mapping *mapping)
{
    struct object_file *object = object_cache_open(objects, image, &mapping->file);
    return object ? minor_from_symbols(object) : minor_from_name(mapping->file.path);
}
