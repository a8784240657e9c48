// SPDX-License-Identifier: GPL-2.0-or-later
// A thread's registers, and the signal that stopped it. BPF programs include this file too.
#pragma once

#ifndef __bpf__
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#endif

enum thread_state_flag {
    THREAD_HAS_CODE = 1 << 0,
    THREAD_HAS_ADDRESS = 1 << 1,
    THREAD_HAS_REGISTERS = 1 << 2,
    THREAD_WAS_RUNNING = 1 << 3, // and not waiting in a system call
};

// In DWARF's order. x86-64: rax rdx rcx rbx rsi rdi rbp rsp r8-r15 rip. aarch64: x0-x30 sp.
#define THREAD_REGISTERS 32

struct thread_state {
    int32_t number; // of the signal, or 0
    int32_t code;   // si_code
    uint32_t flags; // enum thread_state_flag
    uint32_t reserved;
    uint64_t address; // si_addr
    uint64_t pc, sp;
    uint64_t registers[THREAD_REGISTERS];
};

#ifndef __bpf__
// Whether the processor raised the signal, and no process sent it.
static inline bool thread_state_is_fault(const struct thread_state *state)
{
    const int number = state->number;
    return (state->flags & THREAD_HAS_CODE) && state->code > 0 &&
           (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
            number == SIGTRAP);
}
#endif
