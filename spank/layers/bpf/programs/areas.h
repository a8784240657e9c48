// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the area of the current process's memory that holds an address. The kernel keeps the areas
// in a maple tree from Linux 6.1, and in a red-black tree before that.
#pragma once

#include "spank/layers/bpf/programs/maps.h"

#define MOST_MAPLE_DEPTH 8
#define MOST_MAPLE_SLOTS 16
#define MOST_RED_BLACK_DEPTH 48

#define MOST_NEEDED_AREAS 128
#define RECENT_MISSES 16

struct address_range {
    uint64_t first, last;
};

// An area, or with `area` 0, the gap between two.
struct found_area {
    struct address_range range;
    uint64_t area;
};

// Working memory for one capture. It is too large for the stack, so it borrows a page of the map.
struct area_search {
    struct found_area found; // by the latest find_area()
    uint64_t lookups, words_read;
    uint64_t needed_count, miss_count;
    struct found_area needed[MOST_NEEDED_AREAS];
    struct address_range misses[RECENT_MISSES]; // these hold no code
};

_Static_assert(sizeof(struct area_search) <= sizeof(struct probe_page), "it must fit in a page");

#define SEARCH_KEY(key) (&(struct probe_page_key){key, 1ull << 32})

INLINE struct area_search *find_search(uint64_t key)
{
    return bpf_map_lookup_elem(&crashlog_pages, SEARCH_KEY(key));
}

INLINE int range_holds(const struct address_range *range, uint64_t address)
{
    return address - range->first <= range->last - range->first;
}

// A pointer to a maple node carries the node's type. Pivot i is the last index under slot i; the
// node's last slot has no pivot, or a zero one, and reaches as far as the node does.
INLINE uint64_t maple_type(uint64_t node)
{
    return node >> 3 & 0xf;
}

INLINE uint64_t maple_slots_offset(uint64_t node)
{
    return maple_type(node) == MAPLE_ALLOCATION_RANGE ? FIELD_OFFSET(struct maple_arange_64, slot)
                                                      : FIELD_OFFSET(struct maple_range_64, slot);
}

GLOBAL uint64_t maple_slot(uint64_t node, uint64_t i)
{
    if (!HAS_FIELD(struct mm_struct, mm_mt))
        return 0;
    return read_word((node & ~0xffull) + maple_slots_offset(node) + i * 8);
}

GLOBAL uint64_t maple_pivot(uint64_t node, uint64_t i, uint64_t node_last)
{
    if (!HAS_FIELD(struct mm_struct, mm_mt))
        return 0;
    const uint64_t offset = FIELD_OFFSET(struct maple_range_64, pivot) + i * 8;
    const uint64_t pivot =
        offset < maple_slots_offset(node) ? read_word((node & ~0xffull) + offset) : 0;
    return pivot ? pivot : node_last;
}

GLOBAL uint64_t maple_find_slot(uint64_t node, uint64_t index, uint64_t node_last)
{
    uint64_t i = 0;
    while (i < MOST_MAPLE_SLOTS - 1 && maple_pivot(node, i, node_last) < index)
        i++;
    return i;
}

INLINE void find_in_maple_tree(struct found_area *found, uint64_t node, uint64_t address)
{
    for (int depth = 0; depth < MOST_MAPLE_DEPTH; depth++) {
        const uint64_t last = found->range.last;
        const uint64_t i = maple_find_slot(node, address, last);
        if (i)
            found->range.first = maple_pivot(node, i - 1, last) + 1;
        found->range.last = maple_pivot(node, i, last);
        const uint64_t below = maple_slot(node, i);
        if (maple_type(node) <= MAPLE_LEAF) {
            found->area = below;
            return;
        }
        node = below;
    }
}

// Returns the node to go on from, or 0.
GLOBAL uint64_t descend_red_black_tree(uint64_t key, uint64_t node, uint64_t address)
{
    struct area_search *search = find_search(key);
    if (!search || !HAS_FIELD(struct vm_area_struct, vm_rb))
        return 0;
    struct vm_area_struct *area = (void *)node - FIELD_OFFSET(struct vm_area_struct, vm_rb);
    const uint64_t first = BPF_CORE_READ(area, vm_start);
    const uint64_t last = BPF_CORE_READ(area, vm_end) - 1;
    if (address < first) {
        search->found.range.last = first - 1;
        return (uint64_t)BPF_CORE_READ((struct rb_node *)node, rb_left);
    }
    if (address > last) {
        search->found.range.first = last + 1;
        return (uint64_t)BPF_CORE_READ((struct rb_node *)node, rb_right);
    }
    search->found = (struct found_area){{first, last}, (uint64_t)area};
    return 0;
}

// Sets the search's `found`, and returns its area.
GLOBAL uint64_t find_area(uint64_t key, uint64_t address)
{
    const struct mm_struct *mm = BPF_CORE_READ(current_task(), mm);
    struct area_search *search = find_search(key);
    if (!search)
        return 0;
    search->lookups++;
    search->found = (struct found_area){{0, ~0ull}, 0};
    if (HAS_FIELD(struct mm_struct, mm_mt)) {
        find_in_maple_tree(&search->found, (uint64_t)BPF_CORE_READ(mm, mm_mt.ma_root), address);
    } else {
        uint64_t node = (uint64_t)BPF_CORE_READ(mm, mm_rb.rb_node);
        for (int depth = 0; depth < MOST_RED_BLACK_DEPTH && node; depth++)
            node = descend_red_black_tree(key, node, address);
    }
    // Another thread may be changing the tree.
    struct vm_area_struct *area = (void *)search->found.area;
    if (BPF_CORE_READ(area, vm_mm) != mm)
        search->found.area = 0;
    return search->found.area;
}
