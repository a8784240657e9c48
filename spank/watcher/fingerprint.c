// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/fingerprint.h"

#include <string.h>
#include <sys/wait.h>

#include "lib/hash.h"

enum {
    SCANNED_STACK_BYTES = 32 * 1024,
    MOST_CODE_ADDRESSES = 64
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return hash_bytes(hash, &value, sizeof value);
}

static uint64_t mix_path(uint64_t hash, const struct crash_files *files, size_t index)
{
    return index == CRASH_FILE_NONE ? hash : mix(hash, hash_text(files->table.items[index].path));
}

static int compare_mappings(const void *a, const void *b)
{
    return COMPARE(((const struct crash_mapping *)a)->range.start,
                   ((const struct crash_mapping *)b)->range.start);
}

static int compare_address_to_mapping(const void *key, const void *element)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct event_mapping *range = &((const struct crash_mapping *)element)->range;
    return address < range->start ? -1 : address >= range->end;
}

// Mixes in the file and the offset of an address, and returns true, if it is in a file's code.
static bool mix_code_address(uint64_t *hash, const struct crash *crash,
                             const struct crash_files *files, uint64_t address)
{
    const struct crash_mapping *mapping =
        VECTOR_SEARCH(&crash->mappings, &address, compare_address_to_mapping);
    if (!mapping || !(mapping->range.access & MAPPING_EXECUTE) || mapping->file == CRASH_FILE_NONE)
        return false;
    *hash = mix(mix_path(*hash, files, mapping->file),
                address - mapping->range.start + mapping->range.offset);
    return true;
}

// Stale words count as well as return addresses. They can only make like crashes look unlike.
static uint64_t mix_stack(uint64_t hash, const struct crash *crash, const struct crash_files *files,
                          uint64_t sp)
{
    size_t found = 0;
    for (const struct event_chunk *chunk = NULL; (chunk = crash_next_chunk(crash, chunk));) {
        uint64_t word;
        for (size_t at = 0; chunk->type == EVENT_CHUNK_MEMORY &&
                            at + sizeof word <= chunk->length && found < MOST_CODE_ADDRESSES;
             at += sizeof word) {
            memcpy(&word, (const char *)(chunk + 1) + at, sizeof word);
            if (chunk->address + at - sp < SCANNED_STACK_BYTES)
                found += mix_code_address(&hash, crash, files, word);
        }
    }
    return hash;
}

struct fingerprint fingerprint_take(struct crash *crash, const struct crash_files *files)
{
    const struct event *event = &crash->event;
    const struct thread_state *signal = event->fault.number ? &event->fault : &event->fatal;
    VECTOR_SORT(&crash->mappings, compare_mappings);

    uint64_t site = mix_path(hash_text(event->name), files, crash->executable);
    site = mix(mix(mix(site, event->kind), (uint32_t)signal->number), (uint32_t)signal->code);
    site = mix(site, event->script_hash);
    mix_code_address(&site, crash, files, signal->pc);
    const struct event_chunk *message = crash_find_chunk(crash, EVENT_CHUNK_ABORT_MESSAGE);
    if (message)
        site = hash_bytes(site, message + 1, message->length);

    uint64_t whole = mix(mix(site, event->rank), (uint32_t)event->wait_status);
    whole = mix(mix(whole, event->sender.origin), hash_text(event->sender.name));
    // The other layers see no stack, so only the cores can tell these apart.
    if (event->layer != EVENT_LAYER_BPF && WCOREDUMP(event->wait_status))
        whole = mix(whole, event->pid);
    return (struct fingerprint){site, mix_stack(whole, crash, files, signal->sp)};
}
