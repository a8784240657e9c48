// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the event of the current process.
#pragma once

#include "spank/layers/bpf/programs/allocations.h"
#include "spank/layers/bpf/programs/mappings.h"
#include "spank/layers/bpf/programs/memory.h"
#include "spank/layers/bpf/programs/python.h"
#include "spank/layers/bpf/programs/unloads.h"

#define DUMPABLE_BY_USER 1
#define MOST_FORKS 16

// The task's process, or if that was only forked, the ancestor that executed its program.
GLOBAL uint64_t program_of(uint64_t task)
{
    struct task_struct *process = BPF_CORE_READ((struct task_struct *)task, group_leader);
    for (int i = 0; i < MOST_FORKS && BPF_CORE_READ(process, flags) & PF_FORKNOEXEC; i++)
        process = BPF_CORE_READ(process, real_parent, group_leader);
    return (uint64_t)process;
}

INLINE void describe_identity(struct event *event, struct task_struct *task, uint32_t level)
{
    struct task_struct *leader = BPF_CORE_READ(task, group_leader);
    const uint32_t own_level = pid_level(task);
    event->pid = pid_at(leader, level);
    if (!event->parent_pid)
        event->parent_pid = pid_at(BPF_CORE_READ(leader, real_parent, group_leader), level);
    event->host_pid = BPF_CORE_READ(task, tgid);
    event->host_tid = BPF_CORE_READ(task, pid);
    event->own_pid = pid_at(leader, own_level);
    event->own_tid = pid_at(task, own_level);
    // A forked worker has the libraries and scripts that its parent loaded, so it counts from that.
    event->start_ns = BPF_CORE_READ((struct task_struct *)program_of((uint64_t)task), start_time);
    event->uid = BPF_CORE_READ(task, real_cred, uid.val);
    event->gid = BPF_CORE_READ(task, real_cred, gid.val);
    BPF_CORE_READ_STR_INTO(&event->name, leader, comm);
    BPF_CORE_READ_STR_INTO(&event->thread_name, task, comm);
    BPF_CORE_READ_STR_INTO(&event->hostname, task, nsproxy, uts_ns, name.nodename);
}

INLINE uint64_t peak_virtual_pages(const struct mm_struct *mm)
{
    const uint64_t now = BPF_CORE_READ(mm, total_vm);
    const uint64_t earlier = BPF_CORE_READ(mm, hiwater_vm);
    return now > earlier ? now : earlier;
}

INLINE void describe_resources(struct event *event, struct task_struct *task)
{
    const struct signal_struct *process = BPF_CORE_READ(task, signal);
    const struct mm_struct *mm = BPF_CORE_READ(task, mm);
    event->limits.core = BPF_CORE_READ(process, rlim[RLIMIT_CORE].rlim_cur);
    event->limits.stack = BPF_CORE_READ(process, rlim[RLIMIT_STACK].rlim_cur);
    event->limits.address_space = BPF_CORE_READ(process, rlim[RLIMIT_AS].rlim_cur);
    event->limits.data = BPF_CORE_READ(process, rlim[RLIMIT_DATA].rlim_cur);
    event->limits.file_size = BPF_CORE_READ(process, rlim[RLIMIT_FSIZE].rlim_cur);
    event->limits.cpu = BPF_CORE_READ(process, rlim[RLIMIT_CPU].rlim_cur);
    event->threads = BPF_CORE_READ(process, nr_threads);
    event->peak_resident = BPF_CORE_READ(mm, hiwater_rss);
    event->peak_virtual = peak_virtual_pages(mm);
    event->virtual_size = BPF_CORE_READ(mm, total_vm);
    event->refused_bytes = refused_bytes(task);
    event->flags |= sees_refusals ? EVENT_SEES_REFUSALS : 0;
    event->dumpable = dump_mode(task);
}

INLINE void describe_container(struct probe_crash *crash, const struct probe_step *step,
                               struct task_struct *task)
{
    const struct mnt_namespace *mounts = BPF_CORE_READ(task, nsproxy, mnt_ns);
    const struct dentry *root = BPF_CORE_READ(task, fs, root.dentry);
    if ((uint64_t)mounts == step->mount_namespace && (uint64_t)root == step->root)
        return;
    crash->event.flags |= EVENT_CONTAINED;
    crash->mount_namespace = BPF_CORE_READ(mounts, ns.inum);
    crash->root_inode = BPF_CORE_READ(root, d_inode, i_ino);
}

GLOBAL int describe_process(uint64_t key, uint32_t level)
{
    struct task_struct *task = current_task();
    struct probe_crash *crash = find_crash(key);
    if (!crash)
        return 0;
    crash->event.flags = EVENT_HAS_PROCESS;
    describe_identity(&crash->event, task, level);
    describe_resources(&crash->event, task);
    const struct probe_step *step = bpf_map_lookup_elem(&crashlog_steps, &crash->step);
    if (step)
        describe_container(crash, step, task);
    return 0;
}

// The address to which the thread may have jumped in vain, or 0. A handler that prints a backtrace
// reads the code there, and so ends in a second fault.
INLINE uint64_t missing_code(const struct event *event)
{
    const struct thread_state *signal = event->fault.number ? &event->fault : &event->fatal;
    return signal->number == SIGSEGV &&
                   (signal->address == signal->pc || signal->code == SEGV_MAPERR)
               ? signal->address
               : 0;
}

// In order of worth, since room may run out.
INLINE void copy_contents(struct probe_crash *crash, uint64_t key, const struct mm_struct *mm)
{
    struct event *event = &crash->event;
    event->stack_start = BPF_CORE_READ(mm, start_stack);
    event->thread_pointer = thread_pointer_of(current_task());
    copy_stacks(key, event);
    add_needed_mappings(crash, key);
    add_unloaded_library(key, missing_code(event));
    if (event->fatal.number == SIGABRT || event->fault.number == SIGABRT) {
        const uint64_t static_end = BPF_CORE_READ(mm, end_data);
        copy_abort_message(key, crash->cursor.libc_data_start ?: static_end,
                           crash->cursor.libc_data_end ?: static_end);
    }
    copy_range(key, EVENT_CHUNK_ARGUMENTS, BPF_CORE_READ(mm, arg_start),
               BPF_CORE_READ(mm, arg_end));
    const uint64_t end = BPF_CORE_READ(mm, env_end);
    if (copy_range(key, EVENT_CHUNK_ENVIRONMENT, BPF_CORE_READ(mm, env_start), end) < end)
        event->dropped |= EVENT_DROP_ENVIRONMENT;
    copy_python_frames(crash, key);
    copy_headers(key);
    end_mappings(crash, key, mm);
}

INLINE void hide_signal(struct thread_state *signal)
{
    signal->flags &= THREAD_HAS_CODE;
    signal->address = signal->pc = signal->sp = 0;
    __builtin_memset(signal->registers, 0, sizeof signal->registers);
}

// Fills in all but the kind, the signals and the sender, and hands the crash to the watcher.
GLOBAL int capture_process(uint64_t key, uint32_t level)
{
    struct task_struct *task = current_task();
    struct probe_crash *crash = find_crash(key);
    struct probe_step *step = crash ? bpf_map_lookup_elem(&crashlog_steps, &crash->step) : 0;
    if (!crash)
        return 0;
    if (!step) {
        bpf_map_delete_elem(&crashlog_crash, &key);
        return 0;
    }
    struct event *event = &crash->event;
    const struct mm_struct *mm = BPF_CORE_READ(task, mm);
    describe_process(key, level);
    add_file(key, EVENT_CHUNK_EXECUTABLE, path_of(BPF_CORE_READ(mm, exe_file)), 0,
             PROBE_REASON_NEEDED);

    if (mm && event->dumpable == DUMPABLE_BY_USER && event->uid == step->uid) {
        add_file(key, EVENT_CHUNK_DIRECTORY,
                 (uint64_t)BPF_CORE_READ(task, fs) + FIELD_OFFSET(struct fs_struct, pwd), 0,
                 PROBE_REASON_NEEDED);
        copy_contents(crash, key, mm);
    } else {
        event->dropped |= mm ? EVENT_DROP_PRIVATE : EVENT_DROP_STACK | EVENT_DROP_MAPPINGS;
        hide_signal(&event->fatal);
        hide_signal(&event->fault);
    }
    crash->is_captured = 1;
    ring(step);
    return 0;
}
