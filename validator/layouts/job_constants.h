// SPDX-License-Identifier: GPL-2.0-or-later
// The numbers that Slurm stores in job and step records.
#pragma once

#include <stdint.h>

// The low byte of job_state.
enum job_base_state {
    JOB_PENDING,
    JOB_RUNNING,
    JOB_SUSPENDED,
    JOB_COMPLETE,
    JOB_CANCELLED,
    JOB_FAILED,
    JOB_TIMEOUT,
    JOB_NODE_FAIL,
    JOB_PREEMPTED,
    JOB_BOOT_FAIL,
    JOB_DEADLINE,
    JOB_OUT_OF_MEMORY,
    JOB_BASE_STATE_COUNT,
};

// The rest of job_state.
enum job_state_bits {
    JOB_BASE_STATE_MASK = 0xff,
    JOB_FLAG_REQUEUE = 1 << 10,
    JOB_FLAG_REQUEUE_HOLD = 1 << 11,
    JOB_FLAG_SPECIAL_EXIT = 1 << 12,
    JOB_FLAG_RESIZING = 1 << 13,
    JOB_FLAG_CONFIGURING = 1 << 14,
    JOB_FLAG_COMPLETING = 1 << 15,
    JOB_FLAG_STOPPED = 1 << 16,
    JOB_FLAG_REVOKED = 1 << 19,
    JOB_FLAG_REQUEUE_FED = 1 << 20,
    JOB_FLAG_RESV_DEL_HOLD = 1 << 21,
    JOB_FLAG_SIGNALING = 1 << 22,
    JOB_FLAG_STAGE_OUT = 1 << 23,
};

// state_reason. Most of its values moved in 20.02.
enum {
    REASON_PRIORITY = 1,
    REASON_RESOURCES = 3,
    REASON_EXIT_CODE = 24,
    REASON_SIGNAL_SINCE_23_02 = 33,
    REASON_PROLOG_SINCE_20_02 = 36,
    REASON_COUNT_SINCE_24_05 = 221,
};

// bit_flags.
enum {
    JOB_BIT_CRON = 1 << 22 // from 20.11
};

#define JOB_ALLOWS_OVERCOMMIT_SINCE_26_11 (UINT64_C(1) << 50)

enum {
    DB_FLAG_START_RECEIVED = 1 << 4,
    // In a task_dist.
    DISTRIBUTION_OF_NODES = 0xf,
    DISTRIBUTION_CYCLIC = 1,
    DISTRIBUTION_MASK = 0xffff,
    DISTRIBUTION_ARBITRARY = 3,
    // In the cr_type of a job's resources.
    CR_PARTS_OF_NODES = 0x7, // CPUs, sockets or cores
    CR_LINEAR_THROUGH_25_05 = 1 << 15,
    CR_LINEAR_SINCE_25_11 = 1 << 5,
};

enum select_plugin {
    SELECT_CONS_RES = 101,
    SELECT_LINEAR = 102,
    SELECT_ALPS = 104,
    SELECT_SERIAL = 106,
    SELECT_CRAY_LINEAR = 107,
    SELECT_CRAY_CONS_RES = 108,
    SELECT_CONS_TRES = 109,
    SELECT_CRAY_CONS_TRES = 110,
};

// A GRES's id is made from the letters of its name.
enum gres_plugin {
    GRES_MPS = 0x73706d,
    GRES_SHARD = 0x726168d7,
};

enum switch_plugin {
    SWITCH_NONE = 100,
    SWITCH_GENERIC = 101,
    SWITCH_CRAY = 102,
    SWITCH_NRT = 103,
    SWITCH_SLINGSHOT = 104,
    SWITCH_NVIDIA_IMEX = 105,
};

enum {
    DETAILS_MARKER = 0xdddd,
    STEP_MARKER = 0xbbbb,
    GRES_MAGIC = 0x438a34d4
};

enum {
    STEP_FLAG_NO_MEMORY = 1 << 5,    // from 21.08
    STEP_FLAG_OVERLAPS_ALL = 1 << 6, // from 22.05
    STEP_FLAG_EXTERNAL_LAUNCHER = 1 << 8,
};

// The rest of a job id names the cluster, in a federation.
enum {
    LOCAL_JOB_ID_MASK = 0x03ffffff
};

// Step numbers from here up are not ordinary steps.
#define FIRST_SPECIAL_STEP UINT32_C(0xfffffff0)

// Mirrors generate_sluid(): the cluster's id, the time in milliseconds, and a counter.
static inline uint32_t sluid_cluster_id(uint64_t sluid)
{
    return (uint32_t)(sluid >> 52);
}

static inline int64_t sluid_time(uint64_t sluid)
{
    return (int64_t)((sluid >> 10 & ((UINT64_C(1) << 42) - 1)) / 1000);
}

// Of what a job asks for.
#define MEMORY_IS_PER_CPU (UINT64_C(1) << 63)
enum {
    JOB_SETS_MEMORY = 1 << 23, // in bit_flags; else the amount is a default
    LIMIT_SET_BY_ADMIN = 0xffff,
};
