// SPDX-License-Identifier: GPL-2.0-or-later
// Chooses which of a process's mappings to copy out. Those that its registers and stack point into
// are looked up one by one, so that a backtrace does not depend on how many others there are. Other
// libraries follow while there is room.
#pragma once

#include "spank/layers/bpf/programs/areas.h"
#include "spank/layers/bpf/programs/files.h"
#include "spank/layers/bpf/programs/memory.h"

#define ADDRESS_BITS 48 // without a hint, Linux maps nothing higher
#define MOST_LOOKUPS 8192
#define MOST_STACK_PAGES 88      // of two stacks and a top, after the pages of the first items
#define MOST_AREAS_OF_LIBRARY 64 // UCX splits libc's code into many
#define MOST_AREAS_BEFORE_CODE 4
#define HEADER_BYTES 1024   // linkers put the build id right after the program headers
#define RELOCATED_PIECES 16 // the largest page
#define MOST_RELOCATED_WORDS 32768
#define NEARBY (1ull << 40)
#define SPARE_ITEM_PAGES (MOST_ITEM_PAGES * 3 / 4)
#define MOST_MAPLE_LEAVES 1024
#define LIST_RUN 96 // squared, about as many areas as those leaves hold

INLINE void add_area(uint64_t key, struct vm_area_struct *area, enum probe_reason reason)
{
    add_file(key, EVENT_CHUNK_MAPPING, path_of(BPF_CORE_READ(area, vm_file)), (uint64_t)area,
             reason);
}

GLOBAL int is_needed(uint64_t key, uint64_t address)
{
    const struct area_search *search = find_search(key);
    for (uint64_t i = 0; search && i < MOST_NEEDED_AREAS && i < search->needed_count; i++)
        if (range_holds(&search->needed[i].range, address))
            return 1;
    return 0;
}

GLOBAL int is_recent_miss(uint64_t key, uint64_t address)
{
    const struct area_search *search = find_search(key);
    for (uint64_t i = 0; search && i < RECENT_MISSES; i++)
        if (range_holds(&search->misses[i], address))
            return 1;
    return 0;
}

enum wanted_area {
    ANY_AREA,
    ONLY_CODE
};

GLOBAL int need_address(uint64_t key, uint64_t address, uint32_t wanted)
{
    struct area_search *search = find_search(key);
    if (!search || is_needed(key, address) || (wanted == ONLY_CODE && is_recent_miss(key, address)))
        return 0;
    if (search->lookups >= MOST_LOOKUPS)
        return 0;
    struct vm_area_struct *area = (void *)find_area(key, address);
    if (area && (wanted == ANY_AREA || BPF_CORE_READ(area, vm_flags) & MAPPING_EXECUTE)) {
        uint64_t count = search->needed_count;
        OPAQUE(count);
        if (count < MOST_NEEDED_AREAS) {
            search->needed[count] = search->found;
            search->needed_count++;
        }
    } else {
        search->misses[search->miss_count++ % RECENT_MISSES] = search->found.range;
    }
    return 0;
}

// Any word may be a return address.
INLINE void need_word(uint64_t key, uint64_t word)
{
#ifdef __TARGET_ARCH_arm64
    word &= (1ull << ADDRESS_BITS) - 1; // a return address may be signed
#endif
    if (word >= LOWEST_MAPPING && word >> ADDRESS_BITS == 0)
        need_address(key, word, ONLY_CODE);
}

GLOBAL int need_stack_page(uint64_t key, uint64_t index)
{
    const struct probe_page *page =
        bpf_map_lookup_elem(&crashlog_pages, &(struct probe_page_key){key, index});
    if (!page || page->chunk.type != EVENT_CHUNK_MEMORY)
        return 0;
    for (int i = 0; i < PROBE_PIECE / 8; i++)
        need_word(key, ((const uint64_t *)page->data)[i]);
    return 0;
}

INLINE void need_signal(uint64_t key, const struct thread_state *signal)
{
    if (signal->flags & THREAD_HAS_ADDRESS)
        need_address(key, signal->address, ANY_AREA);
    if (!(signal->flags & THREAD_HAS_REGISTERS))
        return;
    need_address(key, signal->pc, ANY_AREA);
    need_address(key, signal->sp, ANY_AREA);
    for (int i = 0; i < THREAD_REGISTERS; i++)
        need_word(key, signal->registers[i]);
}

// The stacks must have been copied.
GLOBAL int find_needed_areas(uint64_t key)
{
    const struct probe_crash *crash = find_crash(key);
    if (!crash)
        return 0;
    need_signal(key, &crash->event.fault);
    need_signal(key, &crash->event.fatal);
    for (uint64_t i = 0; i < MOST_STACK_PAGES && i < crash->page_count; i++)
        need_stack_page(key, i);
    return 0;
}

// Also true once too many words have been read, so that nothing is claimed without evidence.
GLOBAL int piece_points_nearby(uint64_t key, uint64_t end)
{
    struct area_search *search = find_search(key);
    if (!search || search->words_read > MOST_RELOCATED_WORDS)
        return 1;
    for (uint64_t back = 8; back <= PROBE_PIECE; back += 8) {
        uint64_t word;
        search->words_read++;
        if (bpf_probe_read_user(&word, sizeof word, (void *)end - back) != 0)
            return 0;
        if (word - end + NEARBY < 2 * NEARBY)
            return 1;
    }
    return 0;
}

// The loader writes addresses into a library's private pages, and then makes them read-only. When
// the file is truncated, as cp does first, the kernel discards those pages (truncate_pagecache).
// So an area that has been written to and now holds no such address is of an overwritten library.
GLOBAL int has_lost_relocations(uint64_t key, uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    if ((BPF_CORE_READ(area, vm_flags) & MAPPING_ANY_ACCESS) != MAPPING_READ ||
        !BPF_CORE_READ(area, anon_vma))
        return 0;
    const uint64_t start = BPF_CORE_READ(area, vm_start);
    uint64_t end = BPF_CORE_READ(area, vm_end);
    for (int i = 0; i < RELOCATED_PIECES && end > start; i++, end -= PROBE_PIECE)
        if (piece_points_nearby(key, end))
            return 0;
    return 1;
}

INLINE int is_libc(const struct file *file)
{
    char name[8];
    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
    return name[0] == 'l' && name[1] == 'i' && name[2] == 'b' && name[3] == 'c' &&
           (name[4] == '.' || (name[4] == '-' && name[5] == '2'));
}

GLOBAL int note_libc_data(uint64_t key, uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    struct probe_crash *crash = find_crash(key);
    if (crash && !crash->cursor.libc_data_end && is_libc(BPF_CORE_READ(area, vm_file))) {
        crash->cursor.libc_data_start = BPF_CORE_READ(area, vm_start);
        crash->cursor.libc_data_end = BPF_CORE_READ(area, vm_end);
    }
    return 0;
}

// For the area that comes after `previous` in a library. Returns it, or 0 at the library's data.
GLOBAL uint64_t inspect_next_area(uint64_t key, uint64_t previous)
{
    struct vm_area_struct *before = (void *)previous;
    struct vm_area_struct *area = (void *)find_area(key, BPF_CORE_READ(before, vm_end));
    if (!area || BPF_CORE_READ(area, vm_file) != BPF_CORE_READ(before, vm_file))
        return 0;
    if ((BPF_CORE_READ(area, vm_flags) & MAPPING_ANY_ACCESS) == (MAPPING_READ | MAPPING_WRITE)) {
        note_libc_data(key, (uint64_t)area);
        return 0;
    }
    if (has_lost_relocations(key, (uint64_t)area))
        add_area(key, area, PROBE_REASON_LOST_RELOCATIONS);
    return (uint64_t)area;
}

GLOBAL int add_needed_area(uint64_t key, uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    add_area(key, area, PROBE_REASON_NEEDED);
    if (!BPF_CORE_READ(area, vm_file) || !(BPF_CORE_READ(area, vm_flags) & MAPPING_EXECUTE))
        return 0;
    for (int i = 0; i < MOST_AREAS_OF_LIBRARY && address; i++)
        address = inspect_next_area(key, address);
    return 0;
}

// The stacks must have been copied. end_mappings() must follow.
INLINE void add_needed_mappings(struct probe_crash *crash, uint64_t key)
{
    const struct area_search *search = insert_zeros(&crashlog_pages, SEARCH_KEY(key));
    if (!search) {
        crash->event.dropped |= EVENT_DROP_MAPPINGS;
        return;
    }
    find_needed_areas(key);
    const int is_cut = search->lookups >= MOST_LOOKUPS || search->needed_count == MOST_NEEDED_AREAS;
    for (uint64_t i = 0; i < MOST_NEEDED_AREAS && i < search->needed_count; i++)
        add_needed_area(key, search->needed[i].area);
    if (is_cut)
        crash->event.dropped |= EVENT_DROP_MAPPINGS;
}

// Copies the start of the file whose code is in this area, for its build id.
GLOBAL int copy_header(uint64_t key, uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    const struct file *file = BPF_CORE_READ(area, vm_file);
    if (!file || !(BPF_CORE_READ(area, vm_flags) & MAPPING_EXECUTE))
        return 0;
    struct vm_area_struct *first = 0;
    for (int i = 0; i < MOST_AREAS_BEFORE_CODE && BPF_CORE_READ(area, vm_file) == file; i++) {
        if (BPF_CORE_READ(area, vm_pgoff) == 0)
            first = area;
        area = (void *)find_area(key, BPF_CORE_READ(area, vm_start) - 1);
    }
    if (!first)
        return 0;
    if ((uint64_t)first != address)
        add_area(key, first, PROBE_REASON_NEEDED);
    const uint64_t start = BPF_CORE_READ(first, vm_start);
    copy_small_range(key, start, start + HEADER_BYTES);
    return 0;
}

// add_needed_mappings() must have been called.
GLOBAL int copy_headers(uint64_t key)
{
    const struct area_search *search = find_search(key);
    for (uint64_t i = 0; search && i < MOST_NEEDED_AREAS && i < search->needed_count; i++)
        copy_header(key, search->needed[i].area);
    return 0;
}

// Spare mappings must not take the room of a later crash's stack.
INLINE int has_spare_room(const struct probe_crash *crash)
{
    const struct probe_step *step = bpf_map_lookup_elem(&crashlog_steps, &crash->step);
    const struct probe_freed *freed = bpf_map_lookup_elem(&crashlog_freed, &crash->step);
    return step && freed && crash->event.kind != EVENT_STACK &&
           step->pages < freed->pages + PROBE_STEP_PAGES / 8 &&
           crash->cursor.item_pages < SPARE_ITEM_PAGES;
}

// Gives the libraries that the stack does not point into.
GLOBAL int visit_area(uint64_t key, uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    struct probe_crash *crash = find_crash(key);
    if (!crash || (uint64_t)BPF_CORE_READ(area, vm_mm) != crash->cursor.memory_map)
        return 0;
    const uint64_t file = (uint64_t)BPF_CORE_READ(area, vm_file);
    if (!file)
        return 0;
    if (BPF_CORE_READ(area, vm_flags) & MAPPING_EXECUTE) {
        crash->cursor.code_file = file;
        if (has_spare_room(crash) && !is_needed(key, BPF_CORE_READ(area, vm_start)))
            add_area(key, area, PROBE_REASON_SPARE);
    } else if (file == crash->cursor.code_file && has_lost_relocations(key, address)) {
        add_area(key, area, PROBE_REASON_LOST_RELOCATIONS);
    }
    return 0;
}

// Returns the area to go on from, or 0.
GLOBAL uint64_t visit_list_run(uint64_t key, uint64_t area)
{
    if (!HAS_FIELD(struct vm_area_struct, vm_next))
        return 0;
    for (int i = 0; i < LIST_RUN && area; i++) {
        visit_area(key, area);
        area = (uint64_t)BPF_CORE_READ((struct vm_area_struct *)area, vm_next);
    }
    return area;
}

// Visits the leaf that holds `index`. Returns the index to go on from, or 0.
GLOBAL uint64_t visit_maple_leaf(uint64_t key, uint64_t node, uint64_t index)
{
    uint64_t last = ~0ull;
    for (int depth = 0; depth < MOST_MAPLE_DEPTH && maple_type(node) > MAPLE_LEAF; depth++) {
        const uint64_t i = maple_find_slot(node, index, last);
        last = maple_pivot(node, i, last);
        node = maple_slot(node, i);
    }
    if (maple_type(node) != MAPLE_LEAF)
        return 0;
    for (uint64_t i = 0; i < MOST_MAPLE_SLOTS; i++) {
        visit_area(key, maple_slot(node, i));
        if (maple_pivot(node, i, last) >= last)
            break;
    }
    return last + 1;
}

// Stops early if there are very many, since interrupts may be off.
GLOBAL int visit_areas(uint64_t key, uint64_t memory_map)
{
    const struct mm_struct *mm = (void *)memory_map;
    uint64_t next = 0;
    if (HAS_FIELD(struct mm_struct, mm_mt)) {
        const uint64_t root = (uint64_t)BPF_CORE_READ(mm, mm_mt.ma_root);
        for (int i = 0; i < MOST_MAPLE_LEAVES && (next = visit_maple_leaf(key, root, next)); i++)
            continue;
    } else {
        next = (uint64_t)BPF_CORE_READ(mm, mmap);
        for (int i = 0; i < LIST_RUN && (next = visit_list_run(key, next)); i++)
            continue;
    }
    return 0;
}

// Adds the spare mappings, and ends the search.
INLINE void end_mappings(struct probe_crash *crash, uint64_t key, const struct mm_struct *mm)
{
    crash->cursor.memory_map = (uint64_t)mm;
    visit_areas(key, (uint64_t)mm);
    bpf_map_delete_elem(&crashlog_pages, SEARCH_KEY(key));
}
