// SPDX-License-Identifier: GPL-2.0-or-later
// The maps, and how a capture takes room in them.
#pragma once

#include "spank/layers/bpf/programs/kernel.h"
// It needs the former's types.
#include "spank/layers/bpf/programs/shared.h"

#define LOWEST_MAPPING 65536
#define MOST_FAULTS 4096
#define MOST_UNLOADS 8192
#define MOST_ITEM_PAGES 32

// The last request for memory that a process's RLIMIT_AS refused.
struct refusal {
    uint64_t time_ns, bytes;
    uint64_t bytes_since; // that it has been given
};

// The mark of a process of a step.
struct member {
    uint64_t process; // its signal_struct, which tells it from a later one with the same pid
    struct probe_step_key step;
    uint32_t serial;
    uint32_t level;    // of slurmstepd's pid namespace
    uint32_t task_pid; // its ancestor that slurmstepd started
    uint8_t has_faults, is_judged;
    uint8_t signal;   // the last that `sender` sent it
    uint8_t has_note; // its failure or its stack was taken
    struct event_sender sender;
    struct refusal refusal;
    uint64_t chosen_thread;  // the task whose stack should stand for a kill by the kernel, or 0
    uint64_t unloads;        // how many libraries it has unloaded
    uint64_t told_to_end_ns; // its stack is wanted
    uint64_t stack_taken_ns;
    uint64_t missed_child_ns;
};

struct unload_key {
    uint32_t host_pid, place;
};

// The last fault that a thread's handler was given, or the last signal from another process.
struct fault {
    struct thread_state signal;
    struct event_sender sender; // of the latter; zeros for a fault
    uint64_t time_ns;
    uint64_t is_undeferred; // the handler runs with its signal unblocked
};

#define MAP(name, kind, key_type, value_type, entries) \
    struct {                                           \
        __uint(type, BPF_MAP_TYPE_##kind);             \
        __uint(max_entries, entries);                  \
        __type(key, key_type);                         \
        __type(value, value_type);                     \
    } name SEC(".maps")

MAP(crashlog_steps, HASH, struct probe_step_key, struct probe_step, PROBE_MOST_STEPS);
MAP(crashlog_freed, HASH, struct probe_step_key, struct probe_freed, PROBE_MOST_STEPS);
MAP(crashlog_member, HASH, uint32_t, struct member, PROBE_MOST_MEMBERS);
MAP(crashlog_faults, LRU_HASH, uint32_t, struct fault, MOST_FAULTS);
MAP(crashlog_unload, LRU_HASH, struct unload_key, struct probe_unload, MOST_UNLOADS);
MAP(crashlog_crash, HASH, uint64_t, struct probe_crash, PROBE_MOST_CRASHES);
MAP(crashlog_pages, HASH, struct probe_page_key, struct probe_page, PROBE_MOST_PAGES);
// Never written. Values too big for the stack start as a copy of it, and are filled in place.
MAP(crashlog_zeros, ARRAY, uint32_t, struct probe_page, 1);

// Carries nothing: it only wakes the watchers.
struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, PROBE_DOORBELL_BYTES);
} crashlog_bell SEC(".maps");

// Null if the key is there already or the map is full.
INLINE void *insert_zeros(void *map, const void *key)
{
    const void *zeros = bpf_map_lookup_elem(&crashlog_zeros, &(uint32_t){0});
    if (!zeros || bpf_map_update_elem(map, key, zeros, BPF_NOEXIST) != 0)
        return 0;
    return bpf_map_lookup_elem(map, key);
}

INLINE struct probe_crash *find_crash(uint64_t key)
{
    return bpf_map_lookup_elem(&crashlog_crash, &key);
}

INLINE void ring(struct probe_step *step)
{
    __sync_fetch_and_add(&step->events, 1);
    bpf_ringbuf_output(&crashlog_bell, &(uint64_t){0}, sizeof(uint64_t), BPF_RB_FORCE_WAKEUP);
}

// Without room, notes `drop` in the event and returns null.
INLINE struct probe_page *add_page(struct probe_crash *crash, uint64_t key, uint32_t type,
                                   uint32_t drop)
{
    struct probe_step *step = bpf_map_lookup_elem(&crashlog_steps, &crash->step);
    const struct probe_page_key page_key = {key, crash->page_count};
    struct probe_page *page =
        step && step->pages < crash->page_limit ? insert_zeros(&crashlog_pages, &page_key) : 0;
    if (!page) {
        crash->event.dropped |= drop;
        return 0;
    }
    __sync_fetch_and_add(&step->pages, 1);
    crash->page_count++;
    page->chunk.type = type;
    return page;
}

// Appends an item: `length` bytes of the kernel's, or for a name, the string there.
INLINE int add_item(uint64_t key, uint32_t type, const void *source, uint32_t length)
{
    const uint64_t last = PROBE_PIECE - sizeof(struct probe_item) - PROBE_ITEM_BYTES;
    struct probe_crash *crash = find_crash(key);
    if (!crash || crash->event.dropped & EVENT_DROP_MAPPINGS)
        return -1;
    const struct probe_page_key page_key = {key, crash->cursor.item_page - 1ull};
    struct probe_page *page = bpf_map_lookup_elem(&crashlog_pages, &page_key);
    if (!page || page->chunk.length > last) {
        if (crash->cursor.item_pages++ == MOST_ITEM_PAGES) {
            crash->event.dropped |= EVENT_DROP_MAPPINGS;
            return -1;
        }
        page = add_page(crash, key, PROBE_PAGE_ITEMS, EVENT_DROP_MAPPINGS);
        if (!page)
            return -1;
        crash->cursor.item_page = crash->page_count;
    }
    uint64_t used = page->chunk.length;
    OPAQUE(used);
    if (used > last)
        return -1;
    struct probe_item *item = (void *)page->data + used;
    if (type == PROBE_ITEM_NAME) {
        const long size = bpf_probe_read_kernel_str(item + 1, PROBE_ITEM_BYTES, source);
        length = size > 0 ? size - 1 : 0;
    } else if (length) {
        __builtin_memcpy(item + 1, __builtin_assume_aligned(source, 8), length);
    }
    item->type = type;
    item->length = length;
    page->chunk.length = used + sizeof *item + length + EVENT_PADDING(length);
    return 0;
}
