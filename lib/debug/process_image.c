// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/process_image.h"

#include <string.h>

// Copies what one chunk has at `address`, and returns the count.
static size_t read_some(const struct batch_crash *crash, uint64_t address, char *bytes,
                        size_t length)
{
    for (size_t i = 0; i < crash->memory_count; i++) {
        const struct batch_memory *chunk = &crash->memory[i];
        const uint64_t offset = address - chunk->address;
        if (offset < chunk->data.length) {
            length = MIN(length, chunk->data.length - offset);
            memcpy(bytes, chunk->data.bytes + offset, length);
            return length;
        }
    }
    return 0;
}

bool space_read(const struct batch_crash *crash, uint64_t address, void *bytes, size_t length)
{
    for (size_t done = 0, count; done < length; done += count)
        if (!(count = read_some(crash, address + done, (char *)bytes + done, length - done)))
            return false;
    return true;
}

const struct batch_mapping *space_mapping(const struct batch_crash *crash, uint64_t address)
{
    for (size_t i = 0; i < crash->mapping_count; i++)
        if (address >= crash->mappings[i].start && address < crash->mappings[i].end)
            return &crash->mappings[i];
    return NULL;
}

bool space_allows(const struct batch_crash *crash, uint64_t address, enum snapshot_access access)
{
    const struct batch_mapping *mapping = space_mapping(crash, address);
    return mapping && (mapping->access & access);
}
