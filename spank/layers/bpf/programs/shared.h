// SPDX-License-Identifier: GPL-2.0-or-later
// The maps through which the BPF programs and each step's crashlog-watch talk.
//
// All of them belong to the node and are allocated once. A ring for each step would cost every step
// milliseconds to make, and a map of maps an RCU grace period to change.
#pragma once

#include "spank/protocol/event.h"

#define PROBE_PIECE 4096 // no page is smaller

#define PROBE_MOST_STEPS 4096
#define PROBE_MOST_MEMBERS 32768
#define PROBE_MOST_CRASHES 4096
#define PROBE_MOST_PAGES 16384
#define PROBE_DOORBELL_BYTES 65536 // a whole number of pages of any size

// No step may take all of a map, and a quarter of what it may take is kept for its tasks.
#define PROBE_STEP_MEMBERS (PROBE_MOST_MEMBERS / 2)
#define PROBE_STEP_CRASHES (PROBE_MOST_CRASHES / 4)
#define PROBE_STEP_PAGES (PROBE_MOST_PAGES / 4 * 3)

// A slurmstepd as it knows itself; it cannot know its pid in the initial namespace.
struct probe_step_key {
    uint32_t pid_namespace; // inode number
    uint32_t pid;
};

// What crashlog-watch wants besides crashes.
enum probe_wish {
    PROBE_WANTS_FAILURES = 1,
    PROBE_WANTS_STACKS = 2
};

// Healthy jobs have failing and killed processes too, so each sort is taken at a limited rate.
enum probe_rate {
    PROBE_RATE_TASKS,
    PROBE_RATE_BRIEF,
    PROBE_RATE_LASTING,
    PROBE_RATE_KILLED,
    PROBE_RATE_COUNT
};

// A fault that was given to a handler, which may never return.
#define PROBE_RECENT_FAULTS 4
struct probe_fault {
    uint64_t time_ns;
    uint32_t pid, tid; // as slurmstepd sees them
    struct thread_state signal;
};

// Added by crashlog-watch, and from then on changed only by the programs.
struct probe_step {
    uint32_t serial; // tells it from an earlier step with the same key
    uint32_t uid;
    uint32_t job_id; // of the whole heterogeneous job, if it is part of one
    uint32_t page_shift;
    uint64_t wishes;    // enum probe_wish
    uint64_t endings;   // how often Slurm has sent one of its processes SIGTERM or SIGKILL
    uint64_t is_ending; // Slurm has told its processes to end
    uint64_t mount_namespace, root;  // slurmstepd's, as kernel addresses
    uint64_t members;                // now
    uint64_t crashes, pages, events; // ever
    uint64_t lost;                   // crashes that found no room
    uint64_t untracked;              // processes that found no room
    uint64_t paid_until_ns[PROBE_RATE_COUNT];
    struct probe_fault faults[PROBE_RECENT_FAULTS];
};

// The room that crashlog-watch has given back, under the step's key. It cannot lower the step's own
// counts, since it can only write a whole value.
struct probe_freed {
    uint64_t crashes, pages;
};

// A crash's key is the step's serial and the process's pid in the initial namespace.
#define PROBE_CRASH_KEY(serial, host_pid) ((uint64_t)(serial) << 32 | (host_pid))

// The process's other threads follow as crashes of their own, under keys above every pid. Each has
// only pages, and in its event own_tid, thread_name and the registers in `fault`.
#define PROBE_MOST_THREADS 24
#define PROBE_THREAD_KEY(crash_key, place) ((crash_key) | ((uint64_t)(place) + 1) << 24)
#define PROBE_IS_THREAD_KEY(key) (((key) >> 24 & 0x7f) != 0)

// A failure or a stack has a key of its own, since the process may still crash.
#define PROBE_NOTE_KEY(crash_key) ((crash_key) | 1ull << 31)
#define PROBE_IS_NOTE_KEY(key) ((key) >> 31 & 1)

#define PROBE_RECENT_CODES 8

// Where a capture has got to. It lives in the crash, since a program may be preempted by another.
struct probe_cursor {
    uint64_t memory_map;
    uint64_t previous_file;
    uint64_t code_file; // of the last executable area that the walk has met
    uint64_t libc_data_start, libc_data_end;
    uint32_t item_page; // one more than the index of the page that takes items; 0 if none
    uint32_t item_pages;
    uint32_t chunk_page; // as item_page, for small chunks
    uint32_t python_page_limit;
    uint64_t code_count, recent_codes[PROBE_RECENT_CODES]; // Python's code objects that were copied
};

struct probe_crash {
    struct probe_step_key step;
    uint32_t is_captured, has_ended;
    uint32_t page_count;
    uint32_t task_pid;
    uint32_t mount_namespace; // inode number, if contained
    uint32_t reserved;
    uint64_t root_inode;
    uint64_t missed_child_ns; // of a failure: when a child last failed that was not taken
    uint64_t page_limit;      // it gets pages while the step's count of them is below this
    struct probe_cursor cursor;
    // As it will be, except that time is monotonic, sizes are in pages, and registers are pt_regs.
    struct event event;
};

struct probe_page_key {
    uint64_t crash;
    uint64_t index;
};

#define PROBE_PAGE_ITEMS 0x100
#define PROBE_PAGE_CHUNKS 0x101 // the data is whole chunks, with their padding
#define PROBE_PAGE_UNLOAD 0x102 // a struct probe_unload

struct probe_page {
    struct event_chunk chunk; // its type may also be one of those above
    char data[PROBE_PIECE];
};

// A file is followed by the names in its path, last first, and each whole path by an end.
enum probe_item_type {
    PROBE_ITEM_FILE, // struct probe_file
    PROBE_ITEM_NAME,
    PROBE_ITEM_PATH_END,
    PROBE_ITEM_INNER_PATH_END, // of the path from the top of the file system
};

#define PROBE_ITEM_BYTES 256

// Followed by `length` bytes, and padding as after a chunk.
struct probe_item {
    uint32_t type, length;
};

// Why a file or a mapping is given.
enum probe_reason {
    PROBE_REASON_NEEDED,
    PROBE_REASON_SPARE, // the stack does not point into it
    PROBE_REASON_LOST_RELOCATIONS,
};

struct probe_file {
    uint64_t start, end, page_offset; // of a mapping
    uint64_t inode;                   // 0 if there is no file
    uint32_t device;                  // in the kernel's encoding
    uint32_t role;                    // EVENT_CHUNK_MAPPING, _EXECUTABLE or _DIRECTORY
    uint8_t access, is_vdso, is_deleted;
    uint8_t is_repeat; // the previous mapping's file: no path follows
    uint32_t reason;   // enum probe_reason
};

// The code of a library that a process has unloaded.
struct probe_unload {
    struct probe_file file;
    uint64_t time_ns;
    uint32_t program; // tells the programs that one process has executed apart
    uint16_t is_path_whole;
    uint16_t names_length;
    char names[2 * PROBE_ITEM_BYTES]; // of its path, last first, each with a NUL
};
