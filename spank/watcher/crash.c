// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/crash.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

struct crash *crash_new(uint32_t layer, uint32_t pid)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct crash *crash = xcalloc(1, sizeof *crash);
    crash->snapshot = (struct snapshot){.layer = layer,
                                        .time_ns = now.tv_sec * 1000000000L + now.tv_nsec,
                                        .pid = pid,
                                        .rank = SNAPSHOT_NONE};
    crash->executable = crash->directory = crash->root = PIN_NONE;
    return crash;
}

void crash_free(struct crash *crash)
{
    VECTOR_FREE(&crash->mappings);
    strbuf_free(&crash->chunks);
    free(crash);
}

static void append_chunk(struct strbuf *to, uint32_t type, uint64_t address, const void *bytes,
                         size_t length)
{
    const struct snapshot_chunk chunk = {type, (uint32_t)length, address};
    strbuf_append(to, &chunk, sizeof chunk);
    strbuf_append(to, bytes, length);
    strbuf_append(to, &(uint64_t){0}, SNAPSHOT_PADDING(length));
}

void crash_add_chunk(struct crash *crash, uint32_t type, uint64_t address, const void *bytes,
                     size_t length)
{
    append_chunk(&crash->chunks, type, address, bytes, length);
}

const struct snapshot_chunk *crash_next_chunk(const struct crash *crash,
                                              const struct snapshot_chunk *previous)
{
    const size_t offset = previous ? (size_t)((const char *)(previous + 1) - crash->chunks.data) +
                                         previous->length + SNAPSHOT_PADDING(previous->length)
                                   : 0;
    return offset < crash->chunks.length ? (const void *)(crash->chunks.data + offset) : NULL;
}

const struct snapshot_chunk *crash_find_chunk(const struct crash *crash, uint32_t type)
{
    const struct snapshot_chunk *chunk = crash_next_chunk(crash, NULL);
    while (chunk && chunk->type != type)
        chunk = crash_next_chunk(crash, chunk);
    return chunk;
}

void crash_set_status(struct crash *crash, int wait_status)
{
    crash->snapshot.wait_status = wait_status;
    crash->snapshot.flags |= SNAPSHOT_HAS_STATUS;
}

bool crash_is_signal(int number)
{
    return number > 0 && number < 32 && (SNAPSHOT_CRASH_SIGNALS >> number & 1);
}

// `prefix` is what comes before the struct snapshot_file in the chunk.
static void append_file(struct strbuf *to, uint32_t type, const void *prefix, size_t prefix_length,
                        const struct pins *pins, size_t index)
{
    const struct pin *pin = index == PIN_NONE ? NULL : &pins->table.items[index];
    const struct snapshot_file file =
        pin ? (struct snapshot_file){pin->inode, pin->fd, pin->is_deleted}
            : (struct snapshot_file){.fd = -1};
    AUTO_STRBUF struct strbuf body = {0};
    strbuf_append(&body, prefix, prefix_length);
    strbuf_append(&body, &file, sizeof file);
    strbuf_puts(&body, pin ? pin->path : "");
    append_chunk(to, type, 0, body.data, body.length + 1);
}

void crash_serialize(const struct crash *crash, const struct pins *pins, struct strbuf *batch)
{
    const size_t start = batch->length;
    strbuf_append(batch, &crash->snapshot, sizeof crash->snapshot);
    strbuf_append(batch, strbuf_text(&crash->chunks), crash->chunks.length);
    append_file(batch, SNAPSHOT_CHUNK_EXECUTABLE, "", 0, pins, crash->executable);
    append_file(batch, SNAPSHOT_CHUNK_DIRECTORY, "", 0, pins, crash->directory);
    append_file(batch, SNAPSHOT_CHUNK_ROOT, "", 0, pins, crash->root);
    VECTOR_FOREACH(mapping, &crash->mappings)
        append_file(batch, SNAPSHOT_CHUNK_MAPPING, &mapping->range,
                    offsetof(struct snapshot_mapping, file), pins, mapping->pin);
    if (crash->has_launch_chunks) {
        const struct launch *launch = pins->launch;
        append_chunk(batch, SNAPSHOT_CHUNK_ARGUMENTS, 0, strbuf_text(&launch->arguments),
                     launch->arguments.length);
        append_chunk(batch, SNAPSHOT_CHUNK_ENVIRONMENT, 0, strbuf_text(&launch->environment),
                     launch->environment.length);
    }
    const uint32_t size = (uint32_t)(batch->length - start);
    memcpy(batch->data + start + offsetof(struct snapshot, size), &size, sizeof size);
}
