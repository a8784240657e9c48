// SPDX-License-Identifier: GPL-2.0-or-later
// What /proc says of a running process or thread. A read may wait for a process that is stuck, so
// only children of the watcher use this.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "spank/watcher/pid-list.h"

struct process_status {
    uint32_t pid, parent_pid, session;
    char state; // 'R', 'S', 'D', ...
    char name[16];
    uint64_t start_ticks; // since the boot; with the pid, it names one process
};

// A system call that a thread is sleeping in.
struct system_call {
    long number; // -1 if it sleeps outside any, as in a page fault
    uint64_t arguments[6];
    uint64_t sp, pc;
};

// Reads /proc/ID/NAME, where ID may be a thread's. Returns `text`, which is empty on failure.
char *procfs_read(uint32_t id, const char *name, char *text, size_t size);

// These return false if it has gone, and the second also if it is running.
bool procfs_status(struct process_status *status, uint32_t id);
bool procfs_system_call(struct system_call *call, uint32_t id);

// The target of the link /proc/ID/NAME, for the caller to free, or null.
char *procfs_link(uint32_t id, const char *name);

// Whether the kernel would let the user debug it: it is the user's, and dumpable.
bool procfs_is_open_to(uint32_t id, uid_t uid);

// Appends the numbered entries of a directory that `uid` owns.
void procfs_list(pid_list *ids, const char *directory, uid_t uid);

// Whether it is ready to run, and has not yet been given a SIGTERM or SIGKILL that was sent to it.
bool procfs_is_about_to_end(uint32_t pid);
