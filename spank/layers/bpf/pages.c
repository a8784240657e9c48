// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/layers/bpf/pages.h"

#include <string.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "lib/number.h"
#include "spank/layers/bpf/probes.h"
#include "spank/watcher/environment.h"

#define KERNEL_MINOR_BITS 20

// A file whose items are still coming.
struct decoder {
    struct crash *crash;
    struct crash_files *files;
    struct crash_file_place place;
    bool has_file;
    struct probe_file file;
    struct strbuf names; // the path so far, which grows at its front
    char *path, *inner_path;
    size_t previous_file;
    struct strbuf arguments, environment;
};

static uint64_t page_bytes(uint64_t pages)
{
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

// Measured once, so that the step's crashes stay in their true order.
static int64_t epoch_offset_ns(void)
{
    static int64_t offset;
    if (!offset)
        offset = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
    return offset;
}

static size_t hold_file(struct decoder *decoder)
{
    const struct probe_file *file = &decoder->file;
    if (file->is_repeat)
        return decoder->previous_file;
    if (!decoder->path)
        return CRASH_FILE_NONE;
    return crash_files_add(
        decoder->files,
        (struct crash_file){.path = TAKE(decoder->path, NULL),
                            .inner_path = TAKE(decoder->inner_path, NULL),
                            .device = makedev(file->device >> KERNEL_MINOR_BITS,
                                              file->device % (1U << KERNEL_MINOR_BITS)),
                            .inode = file->inode,
                            .is_deleted = file->is_deleted,
                            .place = decoder->place});
}

static void finish_file(struct decoder *decoder)
{
    const struct probe_file *file = &decoder->file;
    strbuf_free(&decoder->names);
    if (!TAKE(decoder->has_file, false))
        return;
    if (file->reason == PROBE_REASON_SPARE && !crash_files_have_spare_room(decoder->files)) {
        free(TAKE(decoder->path, NULL));
        free(TAKE(decoder->inner_path, NULL));
        return;
    }
    const size_t index = hold_file(decoder);
    if (file->role == EVENT_CHUNK_EXECUTABLE) {
        decoder->crash->executable = index;
    } else if (file->role == EVENT_CHUNK_DIRECTORY) {
        decoder->crash->directory = index;
    } else {
        const struct event_mapping range = {.start = file->start,
                                            .end = file->end,
                                            .offset = page_bytes(file->page_offset),
                                            .access = file->access,
                                            .is_vdso = file->is_vdso,
                                            .has_lost_relocations =
                                                file->reason == PROBE_REASON_LOST_RELOCATIONS};
        VECTOR_PUSH(&decoder->crash->mappings, (struct crash_mapping){range, index});
        decoder->previous_file = index;
    }
}

static void prepend_name(struct strbuf *path, const char *name, size_t length)
{
    AUTO_FREE char *below = strbuf_take(path);
    strbuf_printf(path, "/%.*s%s", (int)length, name, below);
}

static void decode_item(struct decoder *decoder, const struct probe_item *item, const char *body)
{
    if (item->type == PROBE_ITEM_FILE) {
        finish_file(decoder);
        memcpy(&decoder->file, body, MIN(item->length, sizeof decoder->file));
        decoder->has_file = true;
    } else if (item->type == PROBE_ITEM_NAME) {
        prepend_name(&decoder->names, body, item->length);
    } else {
        char **path = item->type == PROBE_ITEM_PATH_END ? &decoder->path : &decoder->inner_path;
        if (!decoder->names.length)
            strbuf_putc(&decoder->names, '/');
        free(*path);
        *path = strbuf_take(&decoder->names);
    }
}

static void decode_items(struct decoder *decoder, const char *items, size_t length)
{
    struct probe_item item;
    for (size_t at = 0; at + sizeof item <= length;
         at += item.length + EVENT_PADDING(item.length)) {
        memcpy(&item, items + at, sizeof item);
        at += sizeof item;
        if (item.length > length - at)
            return;
        decode_item(decoder, &item, items + at);
    }
}

static void decode_unload(struct decoder *decoder, const char *bytes)
{
    struct probe_unload unload;
    memcpy(&unload, bytes, sizeof unload);
    unload.names[sizeof unload.names - 1] = '\0';
    struct decoder own = {.crash = decoder->crash,
                          .files = decoder->files,
                          .place = decoder->place,
                          .has_file = true,
                          .file = unload.file};
    own.file.role = EVENT_CHUNK_MAPPING;
    for (size_t at = 0; at < MIN(unload.names_length, sizeof unload.names);
         at += strlen(unload.names + at) + 1)
        prepend_name(&own.names, unload.names + at, strlen(unload.names + at));
    own.path = unload.is_path_whole ? strbuf_take(&own.names) : xstrdup(unload.names);
    finish_file(&own);
    own.crash->mappings.items[own.crash->mappings.count - 1].range.unloaded_ns =
        (int64_t)unload.time_ns + epoch_offset_ns();
}

static void decode_chunks(struct crash *crash, const char *chunks, size_t length)
{
    struct event_chunk chunk;
    for (size_t at = 0; at + sizeof chunk <= length;
         at += chunk.length + EVENT_PADDING(chunk.length)) {
        memcpy(&chunk, chunks + at, sizeof chunk);
        at += sizeof chunk;
        if (chunk.length > length - at)
            return;
        crash_add_chunk(crash, chunk.type, chunk.address, chunks + at, chunk.length);
    }
}

static void decode_pages(struct decoder *decoder, int map, uint64_t key, uint32_t count)
{
    struct probe_page page = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (probes_lookup(map, &(struct probe_page_key){key, i}, &page) < 0)
            break;
        const size_t length = MIN(page.chunk.length, sizeof page.data);
        if (page.chunk.type == PROBE_PAGE_ITEMS)
            decode_items(decoder, page.data, length);
        else if (page.chunk.type == PROBE_PAGE_CHUNKS)
            decode_chunks(decoder->crash, page.data, length);
        else if (page.chunk.type == PROBE_PAGE_UNLOAD)
            decode_unload(decoder, page.data);
        else if (page.chunk.type == EVENT_CHUNK_ARGUMENTS)
            strbuf_append(&decoder->arguments, page.data, length);
        else if (page.chunk.type == EVENT_CHUNK_ENVIRONMENT)
            strbuf_append(&decoder->environment, page.data, length);
        else
            crash_add_chunk(decoder->crash, page.chunk.type, page.chunk.address, page.data, length);
    }
    finish_file(decoder);
}

static void add_launch(struct decoder *decoder)
{
    AUTO_STRBUF struct strbuf arguments = decoder->arguments;
    AUTO_STRBUF struct strbuf environment = decoder->environment;
#ifdef HAVE_LIBSQUASHFS
    if (decoder->place.mount_namespace &&
        *environment_get(&environment, EVENT_IMAGE_VARIABLE) == '/')
        crash_files_skip_image(decoder->files, decoder->place.mount_namespace);
#endif
    uint64_t rank = 0;
    if (number_parse(environment_get(&environment, "SLURM_PROCID"), INT32_MAX, &rank))
        decoder->crash->event.rank = (uint32_t)rank;
    crash_add_chunk(decoder->crash, EVENT_CHUNK_ARGUMENTS, 0, strbuf_text(&arguments),
                    arguments.length);
    crash_add_chunk(decoder->crash, EVENT_CHUNK_ENVIRONMENT, 0, strbuf_text(&environment),
                    environment.length);
}

// aarch64 saves its registers in DWARF's order already.
static void order_registers(struct thread_state *signal)
{
#ifdef __x86_64__
    static const uint8_t place_in_pt_regs[] = {10, 12, 11, 5, 13, 14, 4, 19, 9,
                                               8,  7,  6,  3, 2,  1,  0, 16};
    uint64_t ordered[THREAD_REGISTERS] = {0};
    for (size_t i = 0; i < ARRAY_SIZE(place_in_pt_regs); i++)
        ordered[i] = signal->registers[place_in_pt_regs[i]];
    memcpy(signal->registers, ordered, sizeof ordered);
#else
    (void)signal;
#endif
}

static struct decoder begin_decoding(struct crash *crash, const struct probe_crash *raw,
                                     struct crash_files *files)
{
    return (struct decoder){
        .crash = crash,
        .files = files,
        .place = {raw->mount_namespace, raw->event.pid, raw->event.parent_pid, raw->root_inode},
        .previous_file = CRASH_FILE_NONE};
}

struct crash *pages_decode(int map, uint64_t key, const struct probe_crash *raw,
                           struct crash_files *files)
{
    struct crash *crash = crash_new(EVENT_LAYER_BPF, raw->event.pid);
    struct event *event = &crash->event;
    crash->task_pid = raw->task_pid;
    *event = raw->event;
    event->layer = EVENT_LAYER_BPF;
    event->rank = EVENT_NONE;
    event->time_ns += epoch_offset_ns();
    event->start_ns += epoch_offset_ns();
    event->peak_resident = page_bytes(event->peak_resident);
    event->peak_virtual = page_bytes(event->peak_virtual);
    event->virtual_size = page_bytes(event->virtual_size);
    order_registers(&event->fatal);
    order_registers(&event->fault);

    struct decoder decoder = begin_decoding(crash, raw, files);
    if (raw->mount_namespace)
        crash->root = crash_files_add(files, (struct crash_file){.path = xstrdup("/"),
                                                                 .inode = raw->root_inode,
                                                                 .place = decoder.place});
    decode_pages(&decoder, map, key, raw->page_count);
    add_launch(&decoder);
    return crash;
}

void pages_add_thread(struct crash *crash, const struct probe_crash *raw, int map, uint64_t key,
                      const struct probe_crash *raw_thread, struct crash_files *files)
{
    struct event_thread thread = {.own_tid = raw_thread->event.own_tid,
                                  .thread_pointer = raw_thread->event.thread_pointer,
                                  .state = raw_thread->event.fault};
    memcpy(thread.name, raw_thread->event.thread_name, sizeof thread.name);
    order_registers(&thread.state);
    crash_add_chunk(crash, EVENT_CHUNK_THREAD, 0, &thread, sizeof thread);
    struct decoder decoder = begin_decoding(crash, raw, files);
    decode_pages(&decoder, map, key, raw_thread->page_count);
}

void pages_note_end(struct crash *crash, const struct probe_crash *raw)
{
    crash->event.kind = raw->event.kind;
    crash->event.peak_resident = page_bytes(raw->event.peak_resident);
    crash_set_status(crash, raw->event.wait_status);
}

void pages_delete(int map, uint64_t key, const struct probe_crash *raw)
{
    for (uint32_t i = 0; i < raw->page_count; i++)
        probes_delete(map, &(struct probe_page_key){key, i});
}

int64_t pages_epoch_ns(uint64_t monotonic_ns)
{
    return monotonic_ns ? (int64_t)monotonic_ns + epoch_offset_ns() : 0;
}

struct handled_fault pages_decode_fault(const struct probe_fault *raw)
{
    struct handled_fault fault = {pages_epoch_ns(raw->time_ns), raw->pid, raw->tid, raw->signal};
    order_registers(&fault.signal);
    return fault;
}
