// SPDX-License-Identifier: GPL-2.0-or-later
// A crash, a failure or a stack as crashlog-watch holds it between capture and batch, whichever
// layer saw it.
#pragma once

#include "spank/protocol/event.h"
#include "spank/watcher/crash-files.h"

struct crash_mapping {
    struct event_mapping range;
    size_t file;
};

struct crash {
    struct event event;
    uint32_t task_pid;                  // of the task that it is or descends from, or 0
    size_t executable, directory, root; // indexes into the step's crash_files
    VECTOR(struct crash_mapping) mappings;
    struct strbuf chunks;   // those that name no file
    bool has_launch_chunks; // arguments and environment are the launch's
    bool is_admitted;       // it has ended, is a crash, and is to have a record of its own
};

// A fault that was given to a handler.
struct handled_fault {
    int64_t time_ns; // since the epoch; 0 for none
    uint32_t pid, tid;
    struct thread_state signal;
};

// A crash that happened just now, of which nothing is known yet.
struct crash *crash_new(uint32_t layer, uint32_t pid);
void crash_free(struct crash *crash);

void crash_add_chunk(struct crash *crash, uint32_t type, uint64_t address, const void *bytes,
                     size_t length);

// Steps through crash->chunks. Start with null; ends with null. A chunk's bytes follow it.
const struct event_chunk *crash_next_chunk(const struct crash *crash,
                                           const struct event_chunk *previous);

// The first chunk of this type, or null.
const struct event_chunk *crash_find_chunk(const struct crash *crash, uint32_t type);

// The rank that its environment shows, or EVENT_NONE.
uint32_t crash_launcher_rank(const struct crash *crash);

// Marks the process as ended.
void crash_set_status(struct crash *crash, int wait_status);

// Whether a process that this signal ends has crashed, whoever sent it.
bool crash_is_signal(int number);

// Makes the crash refer to its files in another table, and clears the first.
void crash_move_files(struct crash *crash, struct crash_files *from, struct crash_files *to);

// Appends the event and its chunks to a batch.
void crash_serialize(const struct crash *crash, const struct crash_files *files,
                     struct strbuf *batch);
