// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/suspect/heap.h"

#include <string.h>
#include <sys/uio.h>

#include "lib/macros.h"

enum {
    HEADER_SIZE = 2 * sizeof(uint64_t),
    PAGE = 4096,
    MOST_JOBS = 128,
    MOST_BYTES = 64 << 20,
    MOST_BYTES_OF_MAPPING = 4 << 20,
};

static bool read_bytes(const struct heap *heap, uint64_t address, void *bytes, size_t length)
{
    if (!process_image_allows(heap->image, address, MAPPING_WRITE))
        return false;
    if (!heap->process)
        return process_image_read(heap->image, address, bytes, length);
    const struct iovec here = {bytes, length};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address of the other process
    const struct iovec there = {(void *)(uintptr_t)address, length};
    return process_vm_readv(heap->process, &here, 1, &there, 1, 0) == (ssize_t)length;
}

static bool is_header_of_record(const uint64_t header[static 2])
{
    return header[0] == ALLOCATION_MAGIC && header[1] >= SMALLEST_RECORD &&
           header[1] <= LARGEST_RECORD;
}

enum allocation_kind heap_read(const struct heap *heap, uint64_t address,
                               struct allocation *allocation)
{
    uint64_t header[2];
    allocation->kind = ALLOCATION_NONE;
    allocation->address = address;
    allocation->size = 0;
    if (address % HEADER_SIZE || address < PAGE ||
        !read_bytes(heap, address - HEADER_SIZE, header, HEADER_SIZE) ||
        !is_header_of_record(header) || !read_bytes(heap, address, allocation->words, header[1]))
        return ALLOCATION_NONE;
    allocation->size = header[1];
    allocation->kind =
        allocation->numbers[0] == STEP_RECORD_MAGIC ? ALLOCATION_STEP : ALLOCATION_OTHER;
    for (size_t i = 0; i <= LAST_MAGIC_OFFSET / sizeof(uint32_t); i++)
        if (allocation->numbers[i] == JOB_RECORD_MAGIC)
            allocation->kind = ALLOCATION_JOB;
    return allocation->kind;
}

uint64_t heap_job_of_step(const struct heap *heap, const struct allocation *step)
{
    struct allocation job;
    for (size_t i = 0; i < step->size / sizeof(uint64_t); i++)
        if (heap_read(heap, step->words[i], &job) == ALLOCATION_JOB)
            return job.address;
    return 0;
}

struct scan {
    const struct heap *heap;
    uint64_t known;
    address_list *jobs;
    size_t bytes_read;
};

static void scan_mapping(struct scan *scan, const struct mapping *mapping, uint64_t start)
{
    uint64_t page[PAGE / sizeof(uint64_t)];
    struct allocation record;
    for (uint64_t at = start;
         at < mapping->end && at - start < MOST_BYTES_OF_MAPPING && scan->bytes_read < MOST_BYTES &&
         scan->jobs->count < MOST_JOBS && read_bytes(scan->heap, at, page, PAGE);
         at += PAGE, scan->bytes_read += PAGE) {
        for (size_t i = 0; i < ARRAY_SIZE(page); i += 2) {
            const uint64_t address = at + i * sizeof page[0] + HEADER_SIZE;
            if (is_header_of_record(page + i) && address != scan->known &&
                heap_read(scan->heap, address, &record) == ALLOCATION_JOB)
                VECTOR_PUSH(scan->jobs, address);
        }
    }
}

// A thread's stack is as large as a heap, but begins with a page that was never used.
static bool may_be_heap(const struct heap *heap, const struct mapping *mapping)
{
    static const uint8_t zeroes[PAGE];
    uint8_t first[PAGE];
    return !*mapping->file.path && read_bytes(heap, mapping->start, first, PAGE) &&
           memcmp(first, zeroes, PAGE) != 0;
}

void heap_find_other_jobs(const struct heap *heap, uint64_t job, address_list *jobs)
{
    const struct process_image *image = heap->image;
    const struct mapping *own = process_image_mapping(image, job);
    struct scan scan = {heap, job, jobs, 0};
    if (own)
        scan_mapping(&scan, own,
                     job / PAGE * PAGE -
                         MIN((job - own->start) / PAGE * PAGE, MOST_BYTES_OF_MAPPING / 2));
    for (size_t i = 0; i < image->mapping_count && scan.bytes_read < MOST_BYTES; i++) {
        if (&image->mappings[i] != own && may_be_heap(heap, &image->mappings[i]))
            scan_mapping(&scan, &image->mappings[i], image->mappings[i].start);
    }
}
