// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/crash.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

#include "spank/protocol/chunk.h"
#include "spank/protocol/rank.h"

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

void crash_add_chunk(struct crash *crash, uint32_t type, uint64_t address, const void *bytes,
                     size_t length)
{
    chunk_append(&crash->chunks, type, address, bytes, length);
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

uint32_t crash_launcher_rank(const struct crash *crash)
{
    const struct event_chunk *environment = crash_find_chunk(crash, EVENT_CHUNK_ENVIRONMENT);
    return environment ? rank_from_launcher((const char *)(environment + 1), environment->length)
                       : EVENT_NONE;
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

static struct process_file file_at(const struct crash_files *files, size_t index)
{
    if (index == CRASH_FILE_NONE)
        return PROCESS_NO_FILE;
    const struct crash_file *file = &files->table.items[index];
    return (struct process_file){file->path, file->inode, file->fd, file->is_deleted};
}

static void append_file(struct strbuf *to, uint32_t type, const struct crash_files *files,
                        size_t index)
{
    const struct process_file file = file_at(files, index);
    if (index != CRASH_FILE_NONE)
        chunk_append_file(to, type, &file);
}

static void move_file(size_t *index, const struct crash_files *from, struct crash_files *to)
{
    if (*index == CRASH_FILE_NONE)
        return;
    struct crash_file copy = from->table.items[*index];
    copy.path = xstrdup(copy.path);
    copy.inner_path = xstrdup(copy.inner_path);
    *index = crash_files_add(to, copy);
}

void crash_move_files(struct crash *crash, struct crash_files *from, struct crash_files *to)
{
    move_file(&crash->executable, from, to);
    move_file(&crash->directory, from, to);
    move_file(&crash->root, from, to);
    VECTOR_FOREACH(mapping, &crash->mappings)
        move_file(&mapping->file, from, to);
    VECTOR_FOREACH(image, &from->image_namespaces)
        crash_files_skip_image(to, *image);
    crash_files_clear(from);
}

void crash_serialize(const struct crash *crash, const struct crash_files *files,
                     struct strbuf *batch)
{
    const size_t start = batch->length;
    strbuf_append(batch, &crash->event, sizeof crash->event);
    strbuf_append(batch, strbuf_text(&crash->chunks), crash->chunks.length);
    append_file(batch, EVENT_CHUNK_EXECUTABLE, files, crash->executable);
    append_file(batch, EVENT_CHUNK_DIRECTORY, files, crash->directory);
    append_file(batch, EVENT_CHUNK_ROOT, files, crash->root);
    VECTOR_FOREACH(mapping, &crash->mappings) {
        const struct process_file file = file_at(files, mapping->file);
        chunk_append_mapping(batch, &mapping->range, &file);
    }
    if (crash->has_launch_chunks) {
        const struct launch *launch = files->launch;
        chunk_append(batch, EVENT_CHUNK_ARGUMENTS, 0, strbuf_text(&launch->arguments),
                     launch->arguments.length);
        chunk_append(batch, EVENT_CHUNK_ENVIRONMENT, 0, strbuf_text(&launch->environment),
                     launch->environment.length);
    }
    const uint32_t size = (uint32_t)(batch->length - start);
    memcpy(batch->data + start + offsetof(struct event, size), &size, sizeof size);
}
