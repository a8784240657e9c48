// SPDX-License-Identifier: GPL-2.0-or-later
// How slurmctld's records can be known in its memory. These hold for every release, and for builds
// with and without assertions.
#pragma once

#include <stdint.h>

// slurm_xcalloc() puts two words before each allocation: this one, and the size. slurm_xfree()
// clears the first.
#define ALLOCATION_MAGIC UINT64_C(0x42)

#define JOB_RECORD_MAGIC UINT32_C(0xf0b7392c)
#define STEP_RECORD_MAGIC UINT32_C(0xcafecafe)

enum {
    // A record begins with its magic, but from 25.11 a job's begins with a step id.
    LAST_MAGIC_OFFSET = 24,
    // Of a job, its details, or a step.
    SMALLEST_RECORD = 200,
    LARGEST_RECORD = 2048,
};
