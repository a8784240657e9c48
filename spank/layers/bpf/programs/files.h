// SPDX-License-Identifier: GPL-2.0-or-later
// Copies out the description and the path of a process's file. Interrupts may be off, so every walk
// is bounded; and no lock is held, so every pointer is only ever read through a checked copy.
#pragma once

#include "spank/layers/bpf/programs/maps.h"

#define MOST_PATH_STEPS 64

GLOBAL int add_name(uint64_t key, uint64_t dentry)
{
    return add_item(key, PROBE_ITEM_NAME, BPF_CORE_READ((struct dentry *)dentry, d_name.name), 0);
}

GLOBAL int end_path(uint64_t key, uint32_t is_inner)
{
    return add_item(key, is_inner ? PROBE_ITEM_INNER_PATH_END : PROBE_ITEM_PATH_END, 0, 0);
}

struct path_walk {
    struct dentry *dentry, *root;
    struct mount *mount, *root_mount;
};

// It will climb to the process's root; or, given no mount, to the top of the file system.
INLINE struct path_walk begin_path_walk(uint64_t dentry, uint64_t vfsmount)
{
    struct fs_struct *fs = BPF_CORE_READ(current_task(), fs);
    const uint64_t mount_offset = FIELD_OFFSET(struct mount, mnt);
    return (struct path_walk){.dentry = (void *)dentry,
                              .root = BPF_CORE_READ(fs, root.dentry),
                              .mount = (void *)(vfsmount - mount_offset),
                              .root_mount = (void *)BPF_CORE_READ(fs, root.mnt) - mount_offset};
}

enum path_step {
    PATH_ENDED,
    PATH_LEFT_MOUNT,
    PATH_LEFT_NAME
};

INLINE enum path_step climb(struct path_walk *walk)
{
    struct dentry *dentry = walk->dentry;
    struct mount *mount = walk->mount;
    if (dentry == walk->root && mount == walk->root_mount)
        return PATH_ENDED;
    if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
        walk->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
        walk->mount = BPF_CORE_READ(mount, mnt_parent);
        return walk->mount == mount ? PATH_ENDED : PATH_LEFT_MOUNT;
    }
    walk->dentry = BPF_CORE_READ(dentry, d_parent);
    return walk->dentry == dentry ? PATH_ENDED : PATH_LEFT_NAME;
}

GLOBAL int add_path(uint64_t key, uint64_t dentry_address, uint64_t vfsmount)
{
    struct path_walk walk = begin_path_walk(dentry_address, vfsmount);
    for (int i = 0; i < MOST_PATH_STEPS; i++) {
        const uint64_t dentry = (uint64_t)walk.dentry;
        const enum path_step step = climb(&walk);
        if (step == PATH_ENDED)
            return end_path(key, !vfsmount);
        if (step == PATH_LEFT_NAME && add_name(key, dentry) != 0)
            return -1;
    }
    return -1;
}

INLINE void describe_inode(struct probe_file *file, const struct inode *inode)
{
    file->inode = BPF_CORE_READ(inode, i_ino);
    file->device = BPF_CORE_READ(inode, i_sb, s_dev);
    file->is_deleted = inode && BPF_CORE_READ(inode, i_nlink) == 0;
}

INLINE void describe_area(struct probe_file *file, struct vm_area_struct *area)
{
    file->start = BPF_CORE_READ(area, vm_start);
    file->end = BPF_CORE_READ(area, vm_end);
    file->page_offset = BPF_CORE_READ(area, vm_pgoff);
    file->access = BPF_CORE_READ(area, vm_flags) & MAPPING_ANY_ACCESS;
    file->is_vdso = file->start == (uint64_t)BPF_CORE_READ(area, vm_mm, context.vdso);
}

INLINE uint64_t path_of(const struct file *file)
{
    return file ? (uint64_t)file + FIELD_OFFSET(struct file, f_path) : 0;
}

// As the kernel's file_user_path(): a mapped file of an overlay has its own path within its layer.
// FMODE_BACKING has had several values, but only such files are mapped with FMODE_NOACCOUNT.
INLINE uint64_t user_path_of(const struct vm_area_struct *area)
{
    const struct file *file = BPF_CORE_READ(area, vm_file);
    if (HAS_FIELD(struct backing_file, user_path) && BPF_CORE_READ(file, f_mode) & FMODE_NOACCOUNT)
        return (uint64_t)file + FIELD_OFFSET(struct backing_file, user_path);
    return path_of(file);
}

enum paths_wanted {
    NO_PATH,
    OWN_PATH,
    BOTH_PATHS
};

GLOBAL int add_file_item(uint64_t key, uint32_t role, uint64_t path_address, uint64_t area,
                         uint32_t reason)
{
    struct probe_crash *crash = find_crash(key);
    if (!crash)
        return NO_PATH;
    const struct path *path = (void *)path_address;
    const struct dentry *dentry = BPF_CORE_READ(path, dentry);
    const struct inode *inode = BPF_CORE_READ(dentry, d_inode);
    struct probe_file file = {.role = role, .reason = reason};
    describe_inode(&file, inode);
    if (area) {
        describe_area(&file, (void *)area);
        // The watcher may discard a spare mapping, so no other kind may rely on its path.
        const uint64_t identity = (uint64_t)dentry + reason;
        file.is_repeat = inode && identity == crash->cursor.previous_file;
        crash->cursor.previous_file = identity;
    }
    if (add_item(key, PROBE_ITEM_FILE, &file, sizeof file) != 0 || !inode || file.is_repeat)
        return NO_PATH;
    return crash->mount_namespace ? BOTH_PATHS : OWN_PATH;
}

// `path_address` is of a struct path and `area` of a vm_area_struct; either may be 0.
// `reason` is an enum probe_reason.
// Inline, since it lies on the deepest chain of calls, where a frame more exceeds the stack.
INLINE int add_file(uint64_t key, uint32_t role, uint64_t path_address, uint64_t area,
                    uint32_t reason)
{
    const enum paths_wanted wanted = add_file_item(key, role, path_address, area, reason);
    if (wanted == NO_PATH)
        return 0;
    const struct path *own = (void *)(area ? user_path_of((void *)area) : path_address);
    const uint64_t dentry = (uint64_t)BPF_CORE_READ(own, dentry);
    if (add_path(key, dentry, (uint64_t)BPF_CORE_READ(own, mnt)) == 0 && wanted == BOTH_PATHS)
        add_path(key, (uint64_t)BPF_CORE_READ((struct path *)path_address, dentry), 0);
    return 0;
}
