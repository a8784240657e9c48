// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the stacks of a crashed process's other threads. Each one is taken as the kernel tells it
// to die, because only then are its registers known and its stack at rest.
#pragma once

#include "spank/layers/bpf/programs/mappings.h"
#include "spank/layers/bpf/programs/members.h"
#include "spank/layers/bpf/programs/memory.h"

#define THREAD_STACK_BYTES 32768
#define IDLE_THREADS 8 // so that a large pool of them leaves room for those at work

// Threads must not take the room of a later crash.
#define THREAD_CRASHES (PROBE_STEP_CRASHES / 8)
#define THREAD_PAGES (PROBE_STEP_PAGES / 16)

GLOBAL int claim_place(uint64_t key)
{
    return insert_zeros(&crashlog_crash, &key) != 0;
}

// Returns the thread's key, or 0 if there is no room.
GLOBAL uint64_t claim_thread_key(uint64_t crash_key)
{
    const uint64_t saved = find_registers();
    const int is_idle = saved && read_word(saved + SAVED_CALL * 8) == CALL_FUTEX;
    for (uint64_t place = 0; saved && place < PROBE_MOST_THREADS; place++)
        if ((!is_idle || place >= PROBE_MOST_THREADS - IDLE_THREADS) &&
            claim_place(PROBE_THREAD_KEY(crash_key, place)))
            return PROBE_THREAD_KEY(crash_key, place);
    return 0;
}

// The stack of any thread but the first ends below its thread pointer.
GLOBAL int copy_thread_stack(uint64_t key, uint64_t sp)
{
    struct task_struct *task = current_task();
    const uint64_t top = BPF_CORE_READ(task, pid) == current_host_pid()
                             ? BPF_CORE_READ(task, mm, start_stack) + 8
                             : thread_pointer_of(task);
    if (sp)
        copy_range(key, EVENT_CHUNK_MEMORY, sp - RED_ZONE,
                   top - sp < THREAD_STACK_BYTES ? top : sp + THREAD_STACK_BYTES);
    return 0;
}

// `fault` is the one whose handler the thread is in, or null.
INLINE void copy_thread(struct probe_crash *thread, uint64_t key, const struct fault *fault)
{
    struct event *event = &thread->event;
    event->own_tid = pid_at(current_task(), pid_level(current_task()));
    event->thread_pointer = thread_pointer_of(current_task());
    bpf_get_current_comm(event->thread_name, sizeof event->thread_name);
    if (fault)
        bpf_probe_read_kernel(&event->fault, sizeof event->fault, &fault->signal);
    else
        copy_registers(&event->fault);
    copy_thread_stack(key, event->fault.sp);
    add_needed_mappings(thread, key);
    bpf_map_delete_elem(&crashlog_pages, SEARCH_KEY(key));
}

INLINE int wants_threads(const struct probe_crash *crash)
{
    return crash->is_captured && crash->event.fatal.flags & THREAD_HAS_REGISTERS &&
           crash->event.fatal.number != SIGKILL && crash->event.fatal.number != SIGTERM &&
           crash->page_limit;
}

// `fault` is the one whose handler the thread is in, or null.
INLINE void capture_thread(const struct member *member, const struct fault *fault)
{
    const uint64_t crash_key = PROBE_CRASH_KEY(member->serial, current_host_pid());
    const struct probe_crash *crash = find_crash(crash_key);
    struct probe_step *step = step_of(member);
    const struct probe_freed *freed = bpf_map_lookup_elem(&crashlog_freed, &member->step);
    if (!crash || !step || !freed || !wants_threads(crash) ||
        step->crashes >= freed->crashes + THREAD_CRASHES ||
        step->pages >= freed->pages + THREAD_PAGES ||
        BPF_CORE_READ(current_task(), real_cred, uid.val) != step->uid)
        return;
    const uint64_t key = claim_thread_key(crash_key);
    struct probe_crash *thread = key ? find_crash(key) : 0;
    if (!thread)
        return;
    __sync_fetch_and_add(&step->crashes, 1);
    thread->step = member->step;
    thread->mount_namespace = crash->mount_namespace;
    thread->page_limit = crash->page_limit;
    copy_thread(thread, key, fault);
    thread->is_captured = 1;
}
