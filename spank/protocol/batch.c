// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/batch.h"

#include <stdbool.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/file.h"

#define BATCH_MOST_BYTES ((off_t)1 << 30)
#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

// Moves *from past `length` bytes and returns them, or null if it holds fewer.
static const char *take(struct byte_span *from, size_t length)
{
    if (length > from->length)
        return NULL;
    const char *taken = from->bytes;
    from->bytes += length;
    from->length -= length;
    return taken;
}

static bool take_copy(struct byte_span *from, void *to, size_t length)
{
    const char *taken = take(from, length);
    if (taken)
        memcpy(to, taken, length);
    return taken;
}

static bool take_chunk(struct byte_span *from, struct event_chunk *chunk, struct byte_span *body)
{
    if (!take_copy(from, chunk, sizeof *chunk))
        return false;
    *body = (struct byte_span){take(from, chunk->length), chunk->length};
    return body->bytes && take(from, EVENT_PADDING(chunk->length));
}

static bool set_file(struct process_file *file, const struct event_file *raw, struct byte_span path)
{
    if (!path.length || path.bytes[path.length - 1] != '\0')
        return false;
    *file = (struct process_file){path.bytes, raw->inode, raw->fd, raw->deleted};
    return true;
}

static bool parse_file(struct process_file *file, struct byte_span body)
{
    struct event_file raw;
    return take_copy(&body, &raw, sizeof raw) && set_file(file, &raw, body);
}

static bool parse_mapping(struct mapping *mapping, struct byte_span body)
{
    struct event_mapping raw;
    if (!take_copy(&body, &raw, sizeof raw) || raw.start > raw.end)
        return false;
    *mapping = (struct mapping){.start = raw.start,
                                .end = raw.end,
                                .offset = raw.offset,
                                .access = raw.access,
                                .is_vdso = raw.is_vdso,
                                .has_lost_relocations = raw.has_lost_relocations,
                                .unloaded_ns = raw.unloaded_ns};
    return set_file(&mapping->file, &raw.file, body);
}

static bool parse_memory_use(struct event_memory_use *use, struct byte_span body)
{
    if (!take_copy(&body, use, sizeof *use))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(use->largest); i++)
        use->largest[i].name[sizeof use->largest[i].name - 1] = '\0';
    return true;
}

static bool parse_thread(struct event_thread *thread, struct byte_span body)
{
    if (!take_copy(&body, thread, sizeof *thread))
        return false;
    TERMINATE(thread->name);
    return true;
}

static bool parse_activity(struct event_activity *activity, struct byte_span body)
{
    if (!take_copy(&body, activity, sizeof *activity))
        return false;
    TERMINATE(activity->kernel_function);
    TERMINATE(activity->file);
    return activity->state <= EVENT_BLOCKED;
}

static bool add_chunk(struct batch_crash *crash, const struct event_chunk *chunk,
                      struct byte_span body)
{
    switch (chunk->type) {
    case EVENT_CHUNK_MEMORY:
        crash->image.memory[crash->image.memory_count++] =
            (struct memory_piece){chunk->address, body};
        return chunk->address <= UINT64_MAX - body.length;
    case EVENT_CHUNK_MAPPING:
        return parse_mapping(&crash->image.mappings[crash->image.mapping_count++], body);
    case EVENT_CHUNK_EXECUTABLE:
        return parse_file(&crash->executable, body);
    case EVENT_CHUNK_DIRECTORY:
        return parse_file(&crash->directory, body);
    case EVENT_CHUNK_MEMORY_USE:
        crash->has_memory_use = true;
        return parse_memory_use(&crash->memory_use, body);
    case EVENT_CHUNK_ROOT:
        return parse_file(&crash->image.root, body);
    case EVENT_CHUNK_ARGUMENTS:
        crash->arguments = body;
        return true;
    case EVENT_CHUNK_ENVIRONMENT:
        crash->environment = body;
        return true;
    case EVENT_CHUNK_ABORT_MESSAGE:
        crash->abort_message = body;
        return true;
    case EVENT_CHUNK_THREAD:
        return parse_thread(&crash->threads[crash->thread_count++], body);
    case EVENT_CHUNK_ACTIVITY:
        return parse_activity(&crash->activity, body);
    case EVENT_CHUNK_OUTPUT:
        return parse_file(&crash->output, body);
    default:
        return false;
    }
}

static int parse_chunks(struct batch_crash *crash, struct byte_span chunks, struct error *error)
{
    struct event_chunk chunk;
    struct byte_span body;
    size_t mappings = 0;
    size_t pieces = 0;
    size_t threads = 0;
    for (struct byte_span rest = chunks; rest.length;) {
        if (!take_chunk(&rest, &chunk, &body))
            return error_set(error, "a chunk is cut short");
        mappings += chunk.type == EVENT_CHUNK_MAPPING;
        pieces += chunk.type == EVENT_CHUNK_MEMORY;
        threads += chunk.type == EVENT_CHUNK_THREAD;
    }
    crash->image.mappings = calloc(mappings + 1, sizeof *crash->image.mappings);
    crash->image.memory = calloc(pieces + 1, sizeof *crash->image.memory);
    crash->threads = calloc(threads + 1, sizeof *crash->threads);
    if (!crash->image.mappings || !crash->image.memory || !crash->threads)
        return error_sys(error, "cannot hold its chunks");
    while (take_chunk(&chunks, &chunk, &body))
        if (!add_chunk(crash, &chunk, body))
            return error_set(error, "a chunk of type %u is malformed", chunk.type);
    return 0;
}

static int parse_crash(struct batch_crash *crash, struct byte_span *rest, struct error *error)
{
    crash->executable = crash->directory = crash->output = crash->image.root = PROCESS_NO_FILE;
    crash->arguments = crash->environment = crash->abort_message = (struct byte_span){"", 0};

    struct event *event = &crash->event;
    if (!take_copy(rest, event, sizeof *event) || event->size < sizeof *event)
        return error_set(error, "its header is cut short");
    if (event->layer > EVENT_LAYER_BPF || event->kind > EVENT_STACK ||
        event->sender.origin > EVENT_FROM_OUTSIDE)
        return error_set(error, "its layer, kind or sender is unknown");
    TERMINATE(event->name);
    TERMINATE(event->thread_name);
    TERMINATE(event->hostname);
    TERMINATE(event->sender.name);

    const size_t length = event->size - sizeof *event;
    const struct byte_span chunks = {take(rest, length), length};
    if (!chunks.bytes)
        return error_set(error, "it is cut short");
    return parse_chunks(crash, chunks, error);
}

static int parse_step(struct event_step *step, struct byte_span *rest, struct error *error)
{
    if (!take_copy(rest, step, sizeof *step) || step->magic != EVENT_MAGIC ||
        step->occasion > EVENT_AT_REQUEST)
        return error_set(error, "not a batch of events from this version of crashlog");
    if (step->count > rest->length / sizeof(struct event))
        return error_set(error, "the batch is too short for %u events", step->count);
    TERMINATE(step->cluster);
    TERMINATE(step->node);
    TERMINATE(step->job_name);
    TERMINATE(step->keep_directory);
    return 0;
}

int batch_parse(struct batch *batch, const void *bytes, size_t length, struct error *error)
{
    struct byte_span rest = {bytes, length};
    *batch = (struct batch){0};
    if (parse_step(&batch->step, &rest, error) < 0)
        return -1;
    batch->crashes = calloc((size_t)batch->step.count + 1, sizeof *batch->crashes);
    if (!batch->crashes)
        return error_sys(error, "cannot hold the batch");
    for (uint32_t i = 0; i < batch->step.count; i++) {
        if (parse_crash(&batch->crashes[i], &rest, error) < 0) {
            batch_free(batch);
            return error_prefix(error, "event %u of the batch", i);
        }
    }
    return 0;
}

int batch_read(struct batch *batch, int fd, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return error_sys(error, "cannot read the batch");
    if (!S_ISREG(status.st_mode) || status.st_size > BATCH_MOST_BYTES)
        return error_set(error, "the batch must be a regular file of at most 1 GiB");
    AUTO_FREE char *bytes = malloc((size_t)status.st_size + 1);
    const ssize_t length = bytes ? file_pread_all(fd, bytes, (size_t)status.st_size, 0) : -1;
    if (length < 0)
        return error_sys(error, "cannot read the batch");
    if (batch_parse(batch, bytes, (size_t)length, error) < 0)
        return -1;
    batch->storage = TAKE(bytes, NULL);
    return 0;
}

void batch_free(struct batch *batch)
{
    for (uint32_t i = 0; batch->crashes && i < batch->step.count; i++) {
        free(batch->crashes[i].image.mappings);
        free(batch->crashes[i].image.memory);
        free(batch->crashes[i].threads);
    }
    free(batch->crashes);
    free(batch->storage);
    *batch = (struct batch){0};
}
