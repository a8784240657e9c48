// SPDX-License-Identifier: GPL-2.0-or-later
// The records of jobs and steps in slurmctld's memory, found with no debug information. The memory
// may hold anything.
#pragma once

#include <sys/types.h>

#include "lib/debug/process_image.h"
#include "lib/vector.h"
#include "validator/layouts/memory_constants.h"

struct heap {
    const struct process_image *image;
    pid_t process; // a stopped one, whose memory is read in place of the image's; or 0
};

enum allocation_kind {
    ALLOCATION_NONE, // none begins there, or it is too small or too large for a record
    ALLOCATION_OTHER,
    ALLOCATION_JOB,
    ALLOCATION_STEP,
};

struct allocation {
    enum allocation_kind kind;
    uint64_t address;
    size_t size;
    union {
        uint32_t numbers[LARGEST_RECORD / sizeof(uint32_t)];
        uint64_t words[LARGEST_RECORD / sizeof(uint64_t)];
    };
};

typedef VECTOR(uint64_t) address_list;

// Returns allocation->kind.
enum allocation_kind heap_read(const struct heap *heap, uint64_t address,
                               struct allocation *allocation);

// The address of a step's job, or 0.
uint64_t heap_job_of_step(const struct heap *heap, const struct allocation *step);

// Appends the addresses of some more jobs' records, those near `job` first. It reads a bounded part
// of the memory, however large that is.
void heap_find_other_jobs(const struct heap *heap, uint64_t job, address_list *jobs);
