// SPDX-License-Identifier: GPL-2.0-or-later
// Remembers the libraries that a step's processes unload, so that a later call into one can be
// named. The path is copied at once, since the kernel may then forget the file.
#pragma once

#include "spank/layers/bpf/programs/areas.h"
#include "spank/layers/bpf/programs/files.h"
#include "spank/layers/bpf/programs/members.h"
#include "spank/layers/bpf/programs/memory.h"

#define RECENT_UNLOADS 128 // of one process; Open MPI unloads dozens of components as it ends
#define MOST_UNLOADED_AREAS 8
#define AUXILIARY_ENTRIES 12 // AT_BASE is among the first
#define LARGEST_LOADER (1 << 20)

INLINE struct probe_unload *find_unload(uint64_t number)
{
    return bpf_map_lookup_elem(&crashlog_unload,
                               &(struct unload_key){current_host_pid(), number % RECENT_UNLOADS});
}

INLINE uint32_t current_program(void)
{
    return BPF_CORE_READ(current_task(), self_exec_id);
}

GLOBAL int add_unloaded_name(uint64_t number, uint64_t dentry)
{
    struct probe_unload *unload = find_unload(number);
    if (!unload)
        return -1;
    uint64_t used = unload->names_length;
    OPAQUE(used);
    if (used > sizeof unload->names - PROBE_ITEM_BYTES)
        return -1;
    const long size =
        bpf_probe_read_kernel_str(unload->names + used, PROBE_ITEM_BYTES,
                                  BPF_CORE_READ((struct dentry *)dentry, d_name.name));
    unload->names_length = used + size;
    return size > 0 ? 0 : -1;
}

// Returns whether the path is whole.
GLOBAL int add_unloaded_path(uint64_t number, uint64_t path_address)
{
    const struct path *path = (void *)path_address;
    struct path_walk walk =
        begin_path_walk((uint64_t)BPF_CORE_READ(path, dentry), (uint64_t)BPF_CORE_READ(path, mnt));
    for (int i = 0; i < MOST_PATH_STEPS; i++) {
        const uint64_t dentry = (uint64_t)walk.dentry;
        const enum path_step step = climb(&walk);
        if (step == PATH_ENDED)
            return 1;
        if (step == PATH_LEFT_NAME && add_unloaded_name(number, dentry) != 0)
            return 0;
    }
    return 0;
}

// The kernel also lets go of a file's area when it splits one, and at exec and exit.
GLOBAL int is_unmapping(uint64_t address)
{
    const uint64_t saved = find_registers();
    return saved && read_word(saved + SAVED_CALL * 8) == CALL_MUNMAP &&
           address - read_word(saved + SAVED_FIRST_ARGUMENT * 8) <
               read_word(saved + SAVED_SECOND_ARGUMENT * 8);
}

// For an executable area of a file.
GLOBAL int note_unload(uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    struct member *member =
        is_unmapping(BPF_CORE_READ(area, vm_start)) ? find_member(current_task()) : 0;
    if (!member)
        return 0;
    const uint64_t number = member->unloads++;
    const struct unload_key key = {current_host_pid(), number % RECENT_UNLOADS};
    bpf_map_delete_elem(&crashlog_unload, &key);
    struct probe_unload *unload = insert_zeros(&crashlog_unload, &key);
    if (!unload)
        return 0;
    const struct file *file = BPF_CORE_READ(area, vm_file);
    describe_inode(&unload->file, BPF_CORE_READ(file, f_path.dentry, d_inode));
    describe_area(&unload->file, area);
    unload->time_ns = bpf_ktime_get_ns();
    unload->program = current_program();
    unload->is_path_whole = add_unloaded_path(number, user_path_of(area));
    return 0;
}

// This runs for every change of any process's mappings, so it reads through typed pointers.
INLINE int was_called_by_loader(void)
{
    struct task_struct *task = typed_current_task();
    const uint64_t pc = typed_registers_of(task)[SAVED_PC];
    uint64_t offset = FIELD_OFFSET(struct mm_struct, saved_auxv);
    OPAQUE(offset); // libbpf cannot relocate a load of a part of the array
    const uint64_t(*entries)[2] = (void *)task->mm + offset;
#pragma unroll
    for (int i = 0; i < AUXILIARY_ENTRIES; i++)
        if (entries[i][0] == AT_BASE)
            return pc - entries[i][1] < LARGEST_LOADER;
    return 0;
}

// The area of a file that holds the address, or 0.
GLOBAL uint64_t find_file_area(uint64_t memory_map, uint64_t address)
{
    struct found_area found = {{0, ~0ull}, 0};
    if (HAS_FIELD(struct mm_struct, mm_mt))
        find_in_maple_tree(&found,
                           (uint64_t)BPF_CORE_READ((struct mm_struct *)memory_map, mm_mt.ma_root),
                           address);
    struct vm_area_struct *area = (void *)found.area;
    return BPF_CORE_READ(area, vm_file) ? (uint64_t)area : 0;
}

// For a process that is about to change its mappings. A search would slow every munmap, so there is
// one only if the dynamic loader made the call.
INLINE void note_unloads_of_call(uint64_t memory_map)
{
    const uint64_t saved = was_called_by_loader() ? find_registers() : 0;
    if (!saved || read_word(saved + SAVED_CALL * 8) != CALL_MUNMAP)
        return;
    uint64_t address = read_word(saved + SAVED_FIRST_ARGUMENT * 8);
    for (int i = 0; i < MOST_UNLOADED_AREAS && is_unmapping(address); i++) {
        struct vm_area_struct *area = (void *)find_file_area(memory_map, address);
        if (!area)
            return;
        if (BPF_CORE_READ(area, vm_flags) & MAPPING_EXECUTE)
            note_unload((uint64_t)area);
        address = BPF_CORE_READ(area, vm_end);
    }
}

// Returns whether that library held the address.
GLOBAL int add_unload_if_at(uint64_t key, uint64_t number, uint64_t address)
{
    const struct probe_unload *unload = find_unload(number);
    struct probe_crash *crash = find_crash(key);
    if (!crash || !unload || address < unload->file.start || address >= unload->file.end ||
        unload->program != current_program())
        return 0;
    struct probe_page *page = add_page(crash, key, PROBE_PAGE_UNLOAD, EVENT_DROP_MAPPINGS);
    if (page && bpf_probe_read_kernel(page->data, sizeof *unload, unload) == 0)
        page->chunk.length = sizeof *unload;
    return 1;
}

// Address ranges are used again, so the latest unload counts.
GLOBAL int add_unloaded_library(uint64_t key, uint64_t address)
{
    const struct member *member = find_mark(current_task());
    const uint64_t count = member ? member->unloads : 0;
    for (uint64_t i = 0; i < RECENT_UNLOADS && i < count; i++)
        if (add_unload_if_at(key, count - 1 - i, address))
            break;
    return 0;
}
