// SPDX-License-Identifier: GPL-2.0-or-later
// Gets the registers of a running thread without changing what it does.
//
// A stop with ptrace gives them all, but makes some system calls fail or return early. A thread
// that sleeps in one of those is not stopped: /proc gives its program counter and stack pointer.
#pragma once

#include "spank/protocol/event.h"
#include "spank/watcher/live/procfs.h"

struct live_thread {
    uint32_t tid;
    struct event_thread found;
    bool is_seized;  // and not yet released
    int stop_signal; // that it was about to be given, or 0
};

// Reads what needs no stop, and attaches if a stop is harmless. It must be called as root.
struct live_thread live_thread_open(uint32_t tid);

// Asks a seized thread to stop. waitpid() tells when it has.
void live_thread_interrupt(struct live_thread *thread);

// Takes the registers at a stop with this status. Returns false if the thread has ended or has
// executed another program, which may be one that the user must not see into.
bool live_thread_take_stop(struct live_thread *thread, int wait_status);

// Lets a stopped thread go on.
void live_thread_release(struct live_thread *thread);
