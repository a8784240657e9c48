// SPDX-License-Identifier: GPL-2.0-or-later
// The raw snapshot of a dying process, and the batch in which crashlog-watch hands snapshots to
// crashlog-analyze and crashlog-record. Both ends come from one build, and nothing here is stored.
//
//   batch    = struct snapshot_step, then `count` times: struct snapshot, then its chunks
//   chunk    = struct snapshot_chunk, then `length` bytes, then zeros up to a multiple of 8
//
// The structs come from Slurm and the kernel. What is in a chunk is chosen by the user.
#pragma once

#ifndef __bpf__
#include <stdint.h>
#endif

#include "lib/debug/mapping_access.h"
#include "lib/debug/thread_state.h"

#define SNAPSHOT_MAGIC 0x31504e53u // "SNP1"
#define SNAPSHOT_NONE 0xffffffffu  // for an id or a rank that does not apply or is not known
#define SNAPSHOT_UNLIMITED (~0ull)

// Slurm's own numbers for these changed in 20.11.
#define SNAPSHOT_STEP_INTERACTIVE 0xfffffffau
#define SNAPSHOT_STEP_BATCH 0xfffffffbu
#define SNAPSHOT_STEP_EXTERN 0xfffffffcu

// The signals that mean a crash, whoever sent them, as bits.
#define SNAPSHOT_CRASH_SIGNALS                                                                    \
    (1u << SIGILL | 1u << SIGTRAP | 1u << SIGABRT | 1u << SIGBUS | 1u << SIGFPE | 1u << SIGSEGV | \
     1u << SIGXCPU | 1u << SIGXFSZ | 1u << SIGSYS)

enum snapshot_report {
    SNAPSHOT_REPORT_OFF,
    SNAPSHOT_REPORT_BRIEF,
    SNAPSHOT_REPORT_FULL
};

// The step on this node. Every text ends with a NUL.
struct snapshot_step {
    uint32_t magic;
    uint32_t count;   // snapshots in this batch
    uint32_t crashes; // crashes in the step so far, with those that were only counted
    uint32_t omitted; // crashes since the previous batch that met a cap and have no snapshot
    uint32_t job_id, step_id;
    uint32_t array_job_id, array_task_id; // or SNAPSHOT_NONE
    uint32_t het_job_id, het_job_offset;  // or SNAPSHOT_NONE
    uint32_t restart_count;
    uint32_t uid, gid;
    uint32_t node_index, node_count; // within the step
    uint32_t local_tasks, total_tasks;
    uint32_t report;     // enum snapshot_report
    uint32_t keep_cores; // how many more cores the user wants copied to keep_directory
    uint32_t reserved;
    int64_t start_time;     // of the step on this node, in seconds since the epoch
    int64_t job_start_time; // 0 before Slurm 23.02
    char cluster[64];
    char node[64];
    char job_name[256];        // the user's text
    char keep_directory[1024]; // the user's text
};

enum snapshot_layer {
    SNAPSHOT_LAYER_EXIT,
    SNAPSHOT_LAYER_CONNECTOR,
    SNAPSHOT_LAYER_BPF
};

enum snapshot_kind {
    SNAPSHOT_SIGNALED,      // ended by `fatal`
    SNAPSHOT_HANDLED_FAULT, // exited from inside the handler of `fault`
    SNAPSHOT_OOM_KILLED,    // chosen by the kernel's out-of-memory killer
    SNAPSHOT_ADDRESS_LIMIT, // exited with a non-zero status when RLIMIT_AS may have stopped it
};

enum snapshot_flag {
    SNAPSHOT_HAS_PROCESS = 1 << 0,   // the fields from host_pid to dumpable are filled in
    SNAPSHOT_HAS_STATUS = 1 << 1,    // the process has ended, so any core is complete
    SNAPSHOT_IS_TASK = 1 << 2,       // started by slurmstepd itself
    SNAPSHOT_CONTAINED = 1 << 3,     // its mount namespace or root is not slurmstepd's
    SNAPSHOT_NO_SYSLOG = 1 << 4,     // past the cap on syslog lines
    SNAPSHOT_SEES_REFUSALS = 1 << 8, // refused_bytes is known
};

// What the layer would have captured, and did not.
enum snapshot_drop {
    SNAPSHOT_DROP_STACK = 1 << 0,
    SNAPSHOT_DROP_MAPPINGS = 1 << 1,
    SNAPSHOT_DROP_ENVIRONMENT = 1 << 2,
    SNAPSHOT_DROP_PRIVATE = 1 << 3, // not dumpable, or not the user's: no registers and no memory
};

enum snapshot_origin {
    SNAPSHOT_FROM_UNKNOWN,
    SNAPSHOT_FROM_KERNEL,
    SNAPSHOT_FROM_SELF,
    SNAPSHOT_FROM_STEP,    // another process of the job
    SNAPSHOT_FROM_SLURM,   // the step's slurmstepd
    SNAPSHOT_FROM_OUTSIDE, // any other process
};

// Whether the job itself or Slurm chose to end the process, which is no crash.
#define SNAPSHOT_IS_DELIBERATE(origin) \
    ((origin) == SNAPSHOT_FROM_STEP || (origin) == SNAPSHOT_FROM_SLURM)

// Who sent the fatal signal, or the signal whose handler raised it.
struct snapshot_sender {
    uint32_t origin; // enum snapshot_origin; the rest is filled in from SNAPSHOT_FROM_SELF on
    uint32_t pid, uid;
    char name[16];
    uint32_t reserved;
};

// Soft limits, in bytes or seconds, or SNAPSHOT_UNLIMITED.
struct snapshot_limits {
    uint64_t core, stack, address_space, data, file_size, cpu;
};

struct snapshot {
    uint32_t size;            // in bytes, with the chunks
    uint32_t serial;          // counts the step's crashes on this node from 0
    uint32_t layer;           // enum snapshot_layer
    uint32_t kind;            // enum snapshot_kind
    uint32_t flags;           // enum snapshot_flag
    uint32_t dropped;         // enum snapshot_drop
    int64_t time_ns;          // since the epoch; of the original fault, if there was one
    uint32_t pid, parent_pid; // as slurmstepd sees them; parent_pid may be 0
    uint32_t rank;            // of the Slurm task that it is or descends from, or SNAPSHOT_NONE
    int32_t wait_status;      // with SNAPSHOT_HAS_STATUS
    // If not 0, this stands for so many crashes that were only counted. They repeat the one that
    // has the same serial, and share its analysis.
    uint64_t repeats;

    // Always filled in. Without SNAPSHOT_HAS_PROCESS they are those that the task started with.
    struct snapshot_limits limits;
    uint64_t cgroup_limit, cgroup_peak; // the tightest memory cgroup of the step, or 0
    uint64_t peak_resident;             // bytes, or 0

    uint32_t host_pid, host_tid; // in the initial pid namespace: core_pattern's %P and %I
    uint32_t own_pid, own_tid;   // in its own: %p and %i
    uint32_t uid, gid;           // real
    int64_t start_ns;            // since the epoch; of its fork
    uint64_t peak_virtual, virtual_size;
    uint64_t refused_bytes; // a request that RLIMIT_AS refused shortly before the end, or 0
    uint64_t stack_start;   // the high end of the main thread's stack
    uint32_t threads;
    uint32_t dumpable; // %d

    char name[16];        // of the process; may be empty
    char thread_name[16]; // %e
    char hostname[72];    // %h

    // What ended it. For the two kinds that exit, number is 0 and the registers are of the exit.
    struct thread_state fatal;
    // The fault whose handler was running, or had just returned, when it ended.
    struct thread_state fault;
    struct snapshot_sender sender;
};

enum snapshot_chunk_type {
    SNAPSHOT_CHUNK_MEMORY = 1,    // stack bytes from `address`; many, in any order, with holes
    SNAPSHOT_CHUNK_MAPPING,       // a struct snapshot_mapping; many, in any order, some twice
    SNAPSHOT_CHUNK_EXECUTABLE,    // a struct snapshot_file
    SNAPSHOT_CHUNK_DIRECTORY,     // a struct snapshot_file: the working directory
    SNAPSHOT_CHUNK_ROOT,          // a struct snapshot_file: its root, if contained and reached
    SNAPSHOT_CHUNK_ARGUMENTS,     // as /proc/PID/cmdline, perhaps cut short
    SNAPSHOT_CHUNK_ENVIRONMENT,   // as /proc/PID/environ, unfiltered, perhaps cut short
    SNAPSHOT_CHUNK_ABORT_MESSAGE, // glibc's last words
};

#define SNAPSHOT_PADDING(length) ((8 - (length) % 8) % 8)

struct snapshot_chunk {
    uint32_t type; // enum snapshot_chunk_type
    uint32_t length;
    uint64_t address;
};

// Followed by the path as the process saw it, and a NUL. The path is empty if there is no file.
struct snapshot_file {
    uint64_t inode; // 0 if not known
    // An O_PATH descriptor that crashlog-analyze inherits, or -1. It was opened with the user's
    // rights just after the crash, and outlasts deletion. Read it through /proc/self/fd.
    int32_t fd;
    uint32_t deleted; // already at the crash
};

// Given are the mappings at each fault address, pc and sp, the executable ones that the registers
// or the stack point into, and as many other libraries as there is room for.
struct snapshot_mapping {
    uint64_t start, end;
    uint64_t offset; // in the file
    uint32_t access; // enum mapping_access
    uint16_t is_vdso;
    uint16_t has_lost_relocations; // the addresses that the loader wrote here are gone
    struct snapshot_file file;
};
