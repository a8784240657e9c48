// SPDX-License-Identifier: GPL-2.0-or-later
// A system call at whose entry a traced thread has stopped: all that depends on the processor.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <linux/audit.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define CALL_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define CALL_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define CALL_ARCHITECTURE 0 // nothing can be sealed
#endif

struct call {
    pid_t tid;
    long number;
    uint64_t arguments[3];
    uint64_t stack;
};

// Each returns false if the thread has gone, or its memory cannot be reached.

bool call_read(struct call *call, pid_t tid);

// Has the thread make the call as it now stands in *call.
bool call_write(const struct call *call);

// Has the call fail with `errnum`, without being made.
bool call_fail(const struct call *call, int errnum);

// Reads a string of the thread's into `text`. One that is too long is cut.
bool call_read_text(pid_t tid, uint64_t address, char *text, size_t size);

// Puts a string in the unused part of the thread's stack, and points an argument at it.
bool call_replace_text(struct call *call, size_t argument, char *text);
