// SPDX-License-Identifier: GPL-2.0-or-later
// Crashes with records like slurmctld's at hand. A real controller's core is too large to fuzz.
#include <stdlib.h>

#include "validator/layouts/memory_constants.h"

static uint64_t *new_record(uint32_t magic, uint64_t content)
{
    uint64_t *header = calloc(2 + SMALLEST_RECORD / sizeof *header, sizeof *header);
    if (!header)
        abort();
    header[0] = ALLOCATION_MAGIC;
    header[1] = SMALLEST_RECORD;
    header[2] = magic;
    header[4] = content;
    return header + 2;
}

int main(void)
{
    uint64_t *jobs[4];
    for (unsigned i = 0; i < 4; i++)
        jobs[i] = new_record(JOB_RECORD_MAGIC, i + 1);
    uint64_t *step = new_record(STEP_RECORD_MAGIC, (uintptr_t)jobs[0]);
    __asm__ volatile("" : : "r"(jobs[0]), "r"(step), "m"(jobs) : "memory");
    __builtin_trap();
}
