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
    crash->event = (struct event){.layer = layer,
                                  .time_ns = now.tv_sec * 1000000000L + now.tv_nsec,
                                  .pid = pid,
                                  .rank = EVENT_NONE};
    crash->executable = crash->directory = crash->root = CRASH_FILE_NONE;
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
    const struct event_chunk chunk = {type, (uint32_t)length, address};
    strbuf_append(to, &chunk, sizeof chunk);
    strbuf_append(to, bytes, length);
    strbuf_append(to, &(uint64_t){0}, EVENT_PADDING(length));
}

void crash_add_chunk(struct crash *crash, uint32_t type, uint64_t address, const void *bytes,
                     size_t length)
{
    append_chunk(&crash->chunks, type, address, bytes, length);
}

const struct event_chunk *crash_next_chunk(const struct crash *crash,
                                           const struct event_chunk *previous)
{
    const size_t offset = previous ? (size_t)((const char *)(previous + 1) - crash->chunks.data) +
                                         previous->length + EVENT_PADDING(previous->length)
                                   : 0;
    return offset < crash->chunks.length ? (const void *)(crash->chunks.data + offset) : NULL;
}

const struct event_chunk *crash_find_chunk(const struct crash *crash, uint32_t type)
{
    const struct event_chunk *chunk = crash_next_chunk(crash, NULL);
    while (chunk && chunk->type != type)
        chunk = crash_next_chunk(crash, chunk);
    return chunk;
}

void crash_set_status(struct crash *crash, int wait_status)
{
    crash->event.wait_status = wait_status;
    crash->event.flags |= EVENT_HAS_STATUS;
}

bool crash_is_signal(int number)
{
    return number > 0 && number < 32 && (EVENT_CRASH_SIGNALS >> number & 1);
}

// `prefix` is what comes before the struct event_file in the chunk.
static void append_file(struct strbuf *to, uint32_t type, const void *prefix, size_t prefix_length,
                        const struct crash_files *files, size_t index)
{
    const struct crash_file *file = index == CRASH_FILE_NONE ? NULL : &files->table.items[index];
    const struct event_file header =
        file ? (struct event_file){file->inode, file->fd, file->is_deleted}
             : (struct event_file){.fd = -1};
    AUTO_STRBUF struct strbuf body = {0};
    strbuf_append(&body, prefix, prefix_length);
    strbuf_append(&body, &header, sizeof header);
    strbuf_puts(&body, file ? file->path : "");
    append_chunk(to, type, 0, body.data, body.length + 1);
}

void crash_serialize(const struct crash *crash, const struct crash_files *files,
                     struct strbuf *batch)
{
    const size_t start = batch->length;
    strbuf_append(batch, &crash->event, sizeof crash->event);
    strbuf_append(batch, strbuf_text(&crash->chunks), crash->chunks.length);
    append_file(batch, EVENT_CHUNK_EXECUTABLE, "", 0, files, crash->executable);
    append_file(batch, EVENT_CHUNK_DIRECTORY, "", 0, files, crash->directory);
    append_file(batch, EVENT_CHUNK_ROOT, "", 0, files, crash->root);
    VECTOR_FOREACH(mapping, &crash->mappings)
        append_file(batch, EVENT_CHUNK_MAPPING, &mapping->range,
                    offsetof(struct event_mapping, file), files, mapping->file);
    if (crash->has_launch_chunks) {
        const struct launch *launch = files->launch;
        append_chunk(batch, EVENT_CHUNK_ARGUMENTS, 0, strbuf_text(&launch->arguments),
                     launch->arguments.length);
        append_chunk(batch, EVENT_CHUNK_ENVIRONMENT, 0, strbuf_text(&launch->environment),
                     launch->environment.length);
    }
    const uint32_t size = (uint32_t)(batch->length - start);
    memcpy(batch->data + start + offsetof(struct event, size), &size, sizeof size);
}
