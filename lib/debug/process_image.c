// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/process_image.h"

#include <string.h>

#include "lib/macros.h"

// Copies what one piece has at `address`, and returns the count.
static size_t read_some(const struct process_image *image, uint64_t address, char *bytes,
                        size_t length)
{
    for (size_t i = 0; i < image->memory_count; i++) {
        const struct memory_piece *piece = &image->memory[i];
        const uint64_t offset = address - piece->address;
        if (offset < piece->data.length) {
            length = MIN(length, piece->data.length - offset);
            memcpy(bytes, piece->data.bytes + offset, length);
            return length;
        }
    }
    return 0;
}

bool process_image_read(const struct process_image *image, uint64_t address, void *bytes,
                        size_t length)
{
    for (size_t done = 0, count; done < length; done += count)
        if (!(count = read_some(image, address + done, (char *)bytes + done, length - done)) &&
            !(image->fetch && image->fetch(image->context, address + done)))
            return false;
    return true;
}

const struct mapping *process_image_mapping(const struct process_image *image, uint64_t address)
{
    const struct mapping *found = NULL;
    for (size_t i = 0; i < image->mapping_count; i++) {
        const struct mapping *mapping = &image->mappings[i];
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (mapping->access & MAPPING_EXECUTE && !mapping->unloaded_ns)
            return mapping;
        if (!found || mapping->unloaded_ns)
            found = mapping;
    }
    return found;
}

bool process_image_allows(const struct process_image *image, uint64_t address,
                          enum mapping_access access)
{
    const struct mapping *mapping = process_image_mapping(image, address);
    return mapping && (mapping->access & access);
}

const char *mapping_code_name(const struct mapping *mapping)
{
    if (!mapping || !(mapping->access & MAPPING_EXECUTE))
        return NULL;
    if (mapping->is_vdso)
        return "[vdso]";
    return *mapping->file.path ? mapping->file.path : NULL;
}
