// SPDX-License-Identifier: GPL-2.0-or-later
// A traced thread that has stopped: its system call, its memory and its status.
#pragma once

#include <linux/audit.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// As seccomp names this processor; 0 if the seal does not know its registers.
#if defined __x86_64__
#define THREAD_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __AARCH64EL__
#define THREAD_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define THREAD_ARCHITECTURE 0
#endif

struct thread_call {
    long number;
    uint64_t arguments[3];
};

// Each of these fails if the thread has been killed meanwhile.

bool thread_get_call(pid_t thread, struct thread_call *call);

// The call is not made, and returns this error.
bool thread_fail_call(pid_t thread, int errnum);

// In place of the call, the process exits with status 0.
bool thread_exit_instead(pid_t thread);

// Copies up to `size` bytes, as far as they are mapped, and returns how many.
size_t thread_read(pid_t thread, uint64_t address, void *bytes, size_t size);

// The first number on a line of /proc/THREAD/status, such as "Uid", or UINT64_MAX.
uint64_t thread_status(pid_t thread, const char *key, int base);
