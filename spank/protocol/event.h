// SPDX-License-Identifier: GPL-2.0-or-later
// The raw event of a dying process, and the batch in which crashlog-watch hands events to
// crashlog-analyze and crashlog-record. Both ends come from one build, and nothing here is stored.
//
//   batch    = struct event_step, then `count` times: struct event, then its chunks
//   chunk    = struct event_chunk, then `length` bytes, then zeros up to a multiple of 8
//
// The structs come from Slurm and the kernel. What is in a chunk is chosen by the user.
#pragma once

#ifndef __bpf__
#include <stdint.h>
#endif

#include "lib/debug/mapping_access.h"
#include "lib/debug/thread_state.h"

#define EVENT_MAGIC 0x31504e53u // "SNP1"
#define EVENT_NONE 0xffffffffu  // for an id or a rank that does not apply or is not known
#define EVENT_UNLIMITED (~0ull)

// Slurm's own numbers for these changed in 20.11.
#define EVENT_STEP_INTERACTIVE 0xfffffffau
#define EVENT_STEP_BATCH 0xfffffffbu
#define EVENT_STEP_EXTERN 0xfffffffcu

// The path of a container's image. Apptainer sets it too.
#define EVENT_IMAGE_VARIABLE "SINGULARITY_CONTAINER"

// The signals that mean a crash, whoever sent them, as bits.
#define EVENT_CRASH_SIGNALS                                                                       \
    (1u << SIGILL | 1u << SIGTRAP | 1u << SIGABRT | 1u << SIGBUS | 1u << SIGFPE | 1u << SIGSEGV | \
     1u << SIGXCPU | 1u << SIGXFSZ | 1u << SIGSYS)

// Begins each line for a job's stderr.
#define EVENT_REPORT_PREFIX "crashlog: "

enum event_report {
    EVENT_REPORT_OFF,
    EVENT_REPORT_BRIEF,
    EVENT_REPORT_FULL
};

// Why stacks were taken.
enum event_occasion {
    EVENT_NO_OCCASION,
    EVENT_AT_TIME_LIMIT,      // of the job
    EVENT_AT_STEP_TIME_LIMIT, // the job goes on
    EVENT_AT_CANCEL,
    EVENT_AT_KILL,    // worth keeping only if another process crashed or failed
    EVENT_AT_REQUEST, // of `slurm-crashlog stacks`; nothing is stored
};

// In a step that `slurm-crashlog stacks` starts, this is set, and each line of the answer on stderr
// is the prefix, the node's name, a space, and one of: "=" and the start of a record's JSON, "+"
// and more of it, or "." for the end.
#define EVENT_REQUEST_VARIABLE "SLURM_CRASHLOG_STACKS"
#define EVENT_ANSWER_PREFIX "crashlog-stacks "

// The step on this node. Every text ends with a NUL.
struct event_step {
    uint32_t magic;
    uint32_t count;   // events in this batch
    uint32_t crashes; // crashes in the step so far, with those that were only counted
    uint32_t omitted; // crashes since the previous batch that met a cap and have no event
    uint32_t job_id, step_id;
    uint32_t array_job_id, array_task_id; // or EVENT_NONE
    uint32_t het_job_id, het_job_offset;  // or EVENT_NONE
    uint32_t restart_count;
    uint32_t uid, gid;
    uint32_t node_index, node_count; // within the step
    uint32_t local_tasks, total_tasks;
    uint32_t report;        // enum event_report
    uint32_t keep_cores;    // how many more cores the user wants copied to keep_directory
    uint32_t occasion;      // enum event_occasion
    int64_t start_time;     // of the step on this node, in seconds since the epoch
    int64_t job_start_time; // 0 before Slurm 23.02
    char cluster[64];
    char node[64];
    char job_name[256];        // the user's text
    char keep_directory[1024]; // the user's text
};

// How long the handler of a fault may run before it counts as hung.
#define EVENT_HUNG_SECONDS 5

enum event_layer {
    EVENT_LAYER_EXIT,
    EVENT_LAYER_CONNECTOR,
    EVENT_LAYER_BPF
};

enum event_kind {
    EVENT_SIGNALED,      // ended by `fatal`
    EVENT_HANDLED_FAULT, // exited from inside the handler of `fault`
    EVENT_OOM_KILLED,    // chosen by the kernel's out-of-memory killer
    EVENT_ADDRESS_LIMIT, // exited with a non-zero status when RLIMIT_AS may have stopped it
    EVENT_HUNG_HANDLER,  // alive, and perhaps still in the handler of `fault`
    // The rest are no crashes.
    EVENT_FAILED, // exited with a non-zero status, or was ended by a signal such as SIGPIPE
    EVENT_STACK,  // did not fail: it was running, or being told to end
};

enum event_flag {
    EVENT_HAS_PROCESS = 1 << 0,   // the fields from host_pid to dumpable are filled in
    EVENT_HAS_STATUS = 1 << 1,    // the process has ended, so any core is complete
    EVENT_IS_TASK = 1 << 2,       // started by slurmstepd itself
    EVENT_CONTAINED = 1 << 3,     // its mount namespace or root is not slurmstepd's
    EVENT_NO_SYSLOG = 1 << 4,     // past the cap on syslog lines
    EVENT_IS_ALIVE = 1 << 5,      // so that /proc has its root directory
    EVENT_HAS_LAUNCHER = 1 << 6,  // it is a rank of mpirun or the like
    EVENT_SEES_REFUSALS = 1 << 8, // refused_bytes is known
};

// What the layer would have captured, and did not.
enum event_drop {
    EVENT_DROP_STACK = 1 << 0,
    EVENT_DROP_MAPPINGS = 1 << 1,
    EVENT_DROP_ENVIRONMENT = 1 << 2,
    EVENT_DROP_PRIVATE = 1 << 3, // not dumpable, or not the user's: no registers and no memory
};

enum event_origin {
    EVENT_FROM_UNKNOWN,
    EVENT_FROM_KERNEL,
    EVENT_FROM_SELF,
    EVENT_FROM_STEP,    // another process of the job
    EVENT_FROM_SLURM,   // the step's slurmstepd
    EVENT_FROM_OUTSIDE, // any other process
};

// Whether the job itself or Slurm chose to end the process, which is no crash.
#define EVENT_IS_DELIBERATE(origin) ((origin) == EVENT_FROM_STEP || (origin) == EVENT_FROM_SLURM)

// Who sent the fatal signal, or the signal whose handler raised it.
struct event_sender {
    uint32_t origin; // enum event_origin; the rest is filled in from EVENT_FROM_SELF on
    uint32_t pid, uid;
    char name[16];
    uint32_t reserved;
};

// Soft limits, in bytes or seconds, or EVENT_UNLIMITED.
struct event_limits {
    uint64_t core, stack, address_space, data, file_size, cpu;
};

struct event {
    uint32_t size;            // in bytes, with the chunks
    uint32_t serial;          // counts the step's crashes on this node from 0
    uint32_t layer;           // enum event_layer
    uint32_t kind;            // enum event_kind
    uint32_t flags;           // enum event_flag
    uint32_t dropped;         // enum event_drop
    int64_t time_ns;          // since the epoch; of the original fault, if there was one
    uint32_t pid, parent_pid; // as slurmstepd sees them; parent_pid may be 0
    uint32_t rank;            // of the Slurm task that it is or descends from, or EVENT_NONE
    int32_t wait_status;      // with EVENT_HAS_STATUS
    uint32_t step_id;         // only with EVENT_AT_REQUEST, whose batch is of several steps
    uint32_t reserved;
    // If not 0, this stands for so many crashes that were only counted. They repeat the one that
    // has the same serial, and share its analysis.
    uint64_t repeats;

    // Always filled in. Without EVENT_HAS_PROCESS they are those that the task started with.
    struct event_limits limits;
    uint64_t cgroup_limit, cgroup_peak; // the tightest memory cgroup of the step, or 0
    uint64_t peak_resident;             // bytes, or 0

    uint32_t host_pid, host_tid; // in the initial pid namespace: core_pattern's %P and %I
    uint32_t own_pid, own_tid;   // in its own: %p and %i
    uint32_t uid, gid;           // real
    int64_t start_ns;            // since the epoch; of the process that executed its program
    uint64_t peak_virtual, virtual_size;
    uint64_t refused_bytes; // a request that RLIMIT_AS refused shortly before the end, or 0
    uint64_t stack_start;   // the high end of the main thread's stack
    uint64_t thread_pointer;
    uint64_t script_hash; // equal for equal Python stacks; 0 if there is none
    uint32_t threads;
    uint32_t dumpable; // %d

    char name[16];        // of the process; may be empty
    char thread_name[16]; // %e
    char hostname[72];    // %h

    // What ended it. For the two kinds that exit, number is 0 and the registers are of the exit.
    struct thread_state fatal;
    // The fault whose handler was running, or had just returned, when it ended.
    struct thread_state fault;
    struct event_sender sender;
};

enum event_chunk_type {
    EVENT_CHUNK_MEMORY = 1,    // bytes from `address`; many, in any order, with holes
    EVENT_CHUNK_MAPPING,       // a struct event_mapping; many, in any order, some twice
    EVENT_CHUNK_EXECUTABLE,    // a struct event_file
    EVENT_CHUNK_DIRECTORY,     // a struct event_file: the working directory
    EVENT_CHUNK_MEMORY_USE,    // a struct event_memory_use, after a kill for lack of memory
    EVENT_CHUNK_ROOT,          // a struct event_file: its root, if contained and reached
    EVENT_CHUNK_ARGUMENTS,     // as /proc/PID/cmdline, perhaps cut short
    EVENT_CHUNK_ENVIRONMENT,   // as /proc/PID/environ, unfiltered, perhaps cut short
    EVENT_CHUNK_ABORT_MESSAGE, // glibc's last words
    EVENT_CHUNK_THREAD,        // a struct event_thread; many
    EVENT_CHUNK_ACTIVITY,      // a struct event_activity
    EVENT_CHUNK_OUTPUT,        // a struct event_file: the step's stderr, if that is a file
};

#define EVENT_PADDING(length) ((8 - (length) % 8) % 8)

struct event_chunk {
    uint32_t type; // enum event_chunk_type
    uint32_t length;
    uint64_t address;
};

// Followed by the path as the process saw it, and a NUL. The path is empty if there is no file.
struct event_file {
    uint64_t inode; // 0 if not known
    // An O_PATH descriptor that crashlog-analyze inherits, or -1. It was opened with the user's
    // rights just after the crash, and outlasts deletion. Read it through /proc/self/fd.
    int32_t fd;
    uint32_t deleted; // already at the crash
};

// Given are the mappings at each fault address, pc and sp, the executable ones that the registers
// or the stack point into, and as many other libraries as there is room for.
struct event_mapping {
    uint64_t start, end;
    uint64_t offset; // in the file
    uint32_t access; // enum mapping_access
    uint16_t is_vdso;
    uint16_t has_lost_relocations; // the addresses that the loader wrote here are gone
    int64_t unloaded_ns; // since the epoch, if this is a library's code that is no longer there
    struct event_file file;
};

// Another thread of the process, as it was ended. Its stack and mappings are among the chunks.
struct event_thread {
    uint32_t own_tid;
    uint32_t reserved;
    char name[16];
    uint64_t thread_pointer;   // or 0
    struct thread_state state; // if it was in the handler of a fault, that fault's
};

enum event_activity_state {
    EVENT_ACTIVITY_UNKNOWN,
    EVENT_BUSY,
    EVENT_IDLE,
    EVENT_BLOCKED, // idle, and in uninterruptible sleep
};

// What a process has been doing lately.
struct event_activity {
    uint32_t state; // enum event_activity_state
    uint32_t seconds;
    char kernel_function[64]; // these two only if it is blocked, and may be empty even then
    char file[256];
};

#define EVENT_LARGEST_PROCESSES 5

struct event_process {
    uint64_t resident; // bytes; 0 for an unused place
    uint32_t pid;
    uint32_t reserved;
    char name[16];
};

// The rest of the job on this node, a moment after the kill.
struct event_memory_use {
    uint64_t process_count; // not counting the one that was killed
    uint64_t shared;        // bytes of shared memory and of files in tmpfs
    struct event_process largest[EVENT_LARGEST_PROCESSES];
};
