// SPDX-License-Identifier: GPL-2.0-or-later
// Notices when RLIMIT_AS refuses a process memory. Its size at its end does not show that: Python
// frees everything before it exits with MemoryError, and a healthy program may live near its limit.
// A hook on mmap is enough, since malloc falls back on it when brk or mremap fails.
#pragma once

#include "spank/layers/bpf/programs/members.h"
#include "spank/layers/bpf/programs/memory.h"

// A process that lives this long after a refusal, or is given this much, has recovered from it.
#define RECOVERED_NS (60 * 1000000000ull)
#define RECOVERED_BYTES (64ull << 20)

// Set once the hook has run. Kernels before 5.7 lack its tracepoint.
uint32_t sees_refusals;

INLINE uint64_t address_limit(struct task_struct *task)
{
    return BPF_CORE_READ(task, signal, rlim[RLIMIT_AS].rlim_cur);
}

// The length that the current call of mmap asks for, or 0. malloc and the JVM reserve inaccessible
// ranges that they can do without, so those do not count, except for a thread's stack.
INLINE uint64_t requested_bytes(void)
{
    const uint64_t saved = find_registers();
    if (!saved || read_word(saved + SAVED_CALL * 8) != CALL_MMAP ||
        (!read_word(saved + SAVED_THIRD_ARGUMENT * 8) &&
         !(read_word(saved + SAVED_FOURTH_ARGUMENT * 8) & MAP_STACK)))
        return 0;
    return read_word(saved + SAVED_SECOND_ARGUMENT * 8);
}

// As the kernel's may_expand_vm() will judge, just after the tracepoint.
INLINE int exceeds_limit(struct task_struct *task, uint64_t bytes, uint32_t page_shift)
{
    const uint64_t pages = ((bytes - 1) >> page_shift) + 1;
    return BPF_CORE_READ(task, mm, total_vm) + pages > address_limit(task) >> page_shift;
}

// Every mmap on the node that leaves the address to the kernel comes through here.
INLINE void note_request(void)
{
    struct task_struct *task = current_task();
    if (!sees_refusals)
        sees_refusals = 1;
    const uint64_t bytes = address_limit(task) == EVENT_UNLIMITED ? 0 : requested_bytes();
    if (!bytes)
        return;
    // Only a step knows the size of a page, and finding the step is slow.
    struct member *member =
        exceeds_limit(task, bytes, LARGEST_PAGE_SHIFT) ? find_member(task) : find_mark(task);
    const struct probe_step *step = member ? step_of(member) : 0;
    if (!member || !step)
        return;
    if (exceeds_limit(task, bytes, step->page_shift & 63))
        member->refusal = (struct refusal){.time_ns = bpf_ktime_get_ns(), .bytes = bytes};
    else
        member->refusal.bytes_since += bytes;
}

// The size of a request that the process was refused and has not recovered from, or 0.
INLINE uint64_t refused_bytes(struct task_struct *task)
{
    const struct member *member = find_mark(task);
    return member && member->refusal.bytes_since < RECOVERED_BYTES &&
                   bpf_ktime_get_ns() - member->refusal.time_ns < RECOVERED_NS
               ? member->refusal.bytes
               : 0;
}

// Whether the analysis should look at a process that is exiting with an error.
INLINE int may_lack_address_space(struct task_struct *task)
{
    const uint64_t limit = address_limit(task);
    if (limit == EVENT_UNLIMITED)
        return 0;
    if (sees_refusals)
        return refused_bytes(task) != 0;
    const struct member *member = find_member(task);
    const struct probe_step *step = member ? step_of(member) : 0;
    return step && BPF_CORE_READ(task, mm, total_vm) << (step->page_shift & 63) >= limit / 4 * 3;
}
