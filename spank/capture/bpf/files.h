// SPDX-License-Identifier: GPL-2.0-or-later
// Copies out a process's mappings and the paths of its files. Interrupts may be off, so every walk
// is bounded; and no lock is held, so every pointer is only ever read through a checked copy.
#pragma once

#include "spank/capture/bpf/maps.h"

#define MOST_PATH_STEPS 64
#define MOST_MAPLE_DEPTH 8
#define MOST_MAPLE_SLOTS 16
#define MOST_MAPLE_LEAVES 1024
#define LIST_RUN 96 // squared, about as many areas as those leaves hold

GLOBAL int add_name(uint64_t key, uint64_t dentry)
{
    return add_item(key, PROBE_ITEM_NAME, BPF_CORE_READ((struct dentry *)dentry, d_name.name), 0);
}

GLOBAL int end_path(uint64_t key, uint32_t is_inner)
{
    return add_item(key, is_inner ? PROBE_ITEM_INNER_PATH_END : PROBE_ITEM_PATH_END, 0, 0);
}

// Climbs to the process's root; or, given no mount, to the top of the file system.
GLOBAL int add_path(uint64_t key, uint64_t dentry_address, uint64_t vfsmount)
{
    struct fs_struct *fs = BPF_CORE_READ(current_task(), fs);
    const uint64_t mount_offset = FIELD_OFFSET(struct mount, mnt);
    const struct dentry *root = BPF_CORE_READ(fs, root.dentry);
    const uint64_t root_mount = (uint64_t)BPF_CORE_READ(fs, root.mnt) - mount_offset;
    struct dentry *dentry = (void *)dentry_address;
    struct mount *mount = (void *)(vfsmount - mount_offset);

    for (int i = 0; i < MOST_PATH_STEPS; i++) {
        struct dentry *parent = BPF_CORE_READ(dentry, d_parent);
        if (dentry == root && (uint64_t)mount == root_mount)
            return end_path(key, !vfsmount);
        if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
            struct mount *outer = BPF_CORE_READ(mount, mnt_parent);
            if (outer == mount)
                return end_path(key, !vfsmount);
            dentry = BPF_CORE_READ(mount, mnt_mountpoint);
            mount = outer;
            continue;
        }
        if (parent == dentry)
            return end_path(key, !vfsmount);
        if (add_name(key, (uint64_t)dentry) != 0)
            return -1;
        dentry = parent;
    }
    return -1;
}

INLINE void describe_area(struct probe_file *file, struct vm_area_struct *area)
{
    file->start = BPF_CORE_READ(area, vm_start);
    file->end = BPF_CORE_READ(area, vm_end);
    file->page_offset = BPF_CORE_READ(area, vm_pgoff);
    file->access =
        BPF_CORE_READ(area, vm_flags) & (SNAPSHOT_READ | SNAPSHOT_WRITE | SNAPSHOT_EXECUTE);
    file->is_vdso = file->start == (uint64_t)BPF_CORE_READ(area, vm_mm, context.vdso);
}

enum paths_wanted {
    NO_PATH,
    OWN_PATH,
    BOTH_PATHS
};

GLOBAL int add_file_item(uint64_t key, uint32_t role, uint64_t path_address, uint64_t area)
{
    struct probe_crash *crash = find_crash(key);
    if (!crash)
        return NO_PATH;
    const struct path *path = (void *)path_address;
    const struct dentry *dentry = BPF_CORE_READ(path, dentry);
    const struct inode *inode = BPF_CORE_READ(dentry, d_inode);
    struct probe_file file = {.role = role};
    file.inode = BPF_CORE_READ(inode, i_ino);
    file.device = BPF_CORE_READ(inode, i_sb, s_dev);
    file.is_deleted = inode && BPF_CORE_READ(inode, i_nlink) == 0;
    if (area) {
        describe_area(&file, (void *)area);
        file.is_repeat = inode && (uint64_t)dentry == crash->cursor.previous_file;
        crash->cursor.previous_file = (uint64_t)dentry;
    }
    if (add_item(key, PROBE_ITEM_FILE, &file, sizeof file) != 0 || !inode || file.is_repeat)
        return NO_PATH;
    return crash->mount_namespace ? BOTH_PATHS : OWN_PATH;
}

// `path_address` is of a struct path and `area` of a vm_area_struct; either may be 0.
GLOBAL int add_file(uint64_t key, uint32_t role, uint64_t path_address, uint64_t area)
{
    const enum paths_wanted wanted = add_file_item(key, role, path_address, area);
    const struct path *path = (void *)path_address;
    const uint64_t dentry = (uint64_t)BPF_CORE_READ(path, dentry);
    if (wanted != NO_PATH && add_path(key, dentry, (uint64_t)BPF_CORE_READ(path, mnt)) == 0 &&
        wanted == BOTH_PATHS)
        add_path(key, dentry, 0);
    return 0;
}

INLINE uint64_t path_of(const struct file *file)
{
    return file ? (uint64_t)file + FIELD_OFFSET(struct file, f_path) : 0;
}

INLINE void add_area(uint64_t key, struct vm_area_struct *area)
{
    add_file(key, SNAPSHOT_CHUNK_MAPPING, path_of(BPF_CORE_READ(area, vm_file)), (uint64_t)area);
}

INLINE int is_libc(const struct file *file)
{
    char name[8];
    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
    return name[0] == 'l' && name[1] == 'i' && name[2] == 'b' && name[3] == 'c' &&
           (name[4] == '.' || (name[4] == '-' && name[5] == '2'));
}

INLINE int points_into(const struct snapshot_signal *signal, uint64_t start, uint64_t end)
{
    const uint64_t length = end - start;
    return signal->flags && (signal->address - start < length || signal->pc - start < length ||
                             signal->sp - start < length);
}

// Gives the executable areas, and those around an address that the analysis will ask about.
GLOBAL int visit_area(uint64_t key, uint64_t address)
{
    struct vm_area_struct *area = (void *)address;
    struct probe_crash *crash = find_crash(key);
    if (!crash || (uint64_t)BPF_CORE_READ(area, vm_mm) != crash->cursor.memory_map)
        return 0;
    struct probe_cursor *cursor = &crash->cursor;
    const uint64_t end = BPF_CORE_READ(area, vm_end);
    const uint64_t access = BPF_CORE_READ(area, vm_flags);
    const struct file *file = BPF_CORE_READ(area, vm_file);
    if (end <= cursor->previous_end)
        return 0;
    if (file && access & SNAPSHOT_WRITE && !cursor->libc_data && is_libc(file))
        cursor->libc_data = end;

    const int is_near = points_into(&crash->snapshot.fatal, cursor->previous_end, end) ||
                        points_into(&crash->snapshot.fault, cursor->previous_end, end);
    if (is_near && cursor->previous_area && !cursor->is_previous_given)
        add_area(key, (void *)cursor->previous_area);
    cursor->is_previous_given = is_near || cursor->is_next_wanted || access & SNAPSHOT_EXECUTE;
    if (cursor->is_previous_given)
        add_area(key, area);
    cursor->is_next_wanted = is_near;
    cursor->previous_area = address;
    cursor->previous_end = end;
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

// Returns non-zero if there were too many to visit.
GLOBAL uint64_t visit_areas(uint64_t key, uint64_t memory_map)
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
    return next;
}
