// SPDX-License-Identifier: GPL-2.0-or-later
// Which step a process belongs to: that of the slurmstepd among its ancestors, whatever the
// proctrack plugin and the version of cgroups. It is asked, and the process marked, only when
// something happens to it, so a fork costs nothing. A parent marks the orphans that it leaves.
#pragma once

#include "spank/layers/bpf/programs/maps.h"

#define MOST_ANCESTORS 256
#define CHILDREN_RUN 64 // squared, the most orphans that one thread can leave
#define PID_CLASSES 1024

// How many marks there are for the pids of each remainder. Few processes have one, and this spares
// the exit of the rest a search of the map, which is mostly cache misses.
uint32_t marks_in_class[PID_CLASSES];

INLINE uint32_t *marks_like(uint32_t host_pid)
{
    return &marks_in_class[host_pid % PID_CLASSES];
}

INLINE uint32_t current_host_pid(void)
{
    return bpf_get_current_pid_tgid() >> 32;
}

// A mark outlasts its process by a moment, in which the pid could be given to another.
INLINE struct member *find_mark(struct task_struct *task)
{
    struct member *member =
        bpf_map_lookup_elem(&crashlog_member, &(uint32_t){BPF_CORE_READ(task, tgid)});
    return member && member->process == (uint64_t)BPF_CORE_READ(task, signal) ? member : 0;
}

INLINE struct probe_step *step_of(const struct member *member)
{
    struct probe_step *step = bpf_map_lookup_elem(&crashlog_steps, &member->step);
    return step && step->serial == member->serial ? step : 0;
}

// The step of which the task's process is the slurmstepd, or null.
INLINE struct probe_step *step_led_by(struct task_struct *task, struct probe_step_key *key)
{
    struct task_struct *leader = BPF_CORE_READ(task, group_leader);
    const struct upid *own = pid_entry(leader, pid_level(leader));
    key->pid_namespace = BPF_CORE_READ(own, ns, ns.inum);
    key->pid = BPF_CORE_READ(own, nr);
    return bpf_map_lookup_elem(&crashlog_steps, key);
}

INLINE void unmark(const struct member *member, uint32_t host_pid)
{
    struct probe_step *step = step_of(member);
    if (bpf_map_delete_elem(&crashlog_member, &host_pid) != 0)
        return;
    __sync_fetch_and_add(marks_like(host_pid), -1);
    if (step)
        __sync_fetch_and_add(&step->members, -1);
}

// Keeps a mark that another CPU has just made, as it may hold news already.
INLINE void mark(struct probe_step *step, struct task_struct *task, struct member *member)
{
    const uint32_t host_pid = BPF_CORE_READ(task, tgid);
    member->serial = step->serial;
    member->process = (uint64_t)BPF_CORE_READ(task, signal);
    const struct member *old = bpf_map_lookup_elem(&crashlog_member, &host_pid);
    if (old && (old->process != member->process || old->serial != member->serial))
        unmark(old, host_pid);
    __sync_fetch_and_add(marks_like(host_pid), 1); // first, so that it is never too low
    if (step->members < PROBE_STEP_MEMBERS &&
        bpf_map_update_elem(&crashlog_member, &host_pid, member, BPF_NOEXIST) == 0) {
        __sync_fetch_and_add(&step->members, 1);
        return;
    }
    __sync_fetch_and_add(marks_like(host_pid), -1);
    if (!bpf_map_lookup_elem(&crashlog_member, &host_pid))
        __sync_fetch_and_add(&step->untracked, 1);
}

// Marks `task` if `relative` has a mark to hand down. Returns whether it had.
GLOBAL int mark_like(uint64_t task, uint64_t relative)
{
    const struct member *model = find_mark((void *)relative);
    struct probe_step *step = model ? step_of(model) : 0;
    if (!model || !step)
        return 0;
    if (task != relative)
        mark(step, (void *)task,
             &(struct member){
                 .step = model->step, .level = model->level, .task_pid = model->task_pid});
    return 1;
}

// Marks `task`, which is or descends from `child`, if `parent` is a slurmstepd. Returns whether.
GLOBAL int mark_under_stepd(uint64_t task, uint64_t child, uint64_t parent)
{
    struct task_struct *stepd = (void *)parent;
    struct member member = {};
    struct probe_step *step = step_led_by(stepd, &member.step);
    if (!step)
        return 0;
    step->mount_namespace = (uint64_t)BPF_CORE_READ(stepd, nsproxy, mnt_ns);
    step->root = (uint64_t)BPF_CORE_READ(stepd, fs, root.dentry);
    member.level = pid_level(stepd);
    member.task_pid =
        pid_at(BPF_CORE_READ((struct task_struct *)child, group_leader), member.level);
    mark(step, (void *)task, &member);
    return 1;
}

// Returns the ancestor to try next, or 0. The parent is read first: a process is marked before it
// is orphaned, so one of the two is sure to be seen.
GLOBAL uint64_t try_ancestor(uint64_t task, uint64_t ancestor)
{
    const uint64_t parent = (uint64_t)BPF_CORE_READ((struct task_struct *)ancestor, real_parent);
    if (mark_like(task, ancestor) || parent == ancestor || mark_under_stepd(task, ancestor, parent))
        return 0;
    return parent;
}

GLOBAL int mark_by_ancestry(uint64_t task)
{
    uint64_t ancestor = task;
    for (int i = 0; i < MOST_ANCESTORS && ancestor; i++)
        ancestor = try_ancestor(task, ancestor);
    return 0;
}

// The task's mark, made now if need be; null if it is in no step.
INLINE struct member *find_member(struct task_struct *task)
{
    mark_by_ancestry((uint64_t)task);
    return find_mark(task);
}

// `link` is in the parent's list of children. Returns the one to go on from, or 0.
GLOBAL uint64_t mark_children_run(uint64_t parent, uint64_t link)
{
    const uint64_t head = parent + FIELD_OFFSET(struct task_struct, children);
    for (int i = 0; i < CHILDREN_RUN; i++) {
        struct task_struct *child = (void *)link - FIELD_OFFSET(struct task_struct, sibling);
        // The list is not locked, and may change under us.
        if (link == head || (uint64_t)BPF_CORE_READ(child, real_parent) != parent)
            return 0;
        mark_like((uint64_t)child, parent);
        link = read_word(link);
    }
    return link;
}

// For a thread that is exiting: each has its own list of children.
GLOBAL int mark_children(uint64_t parent)
{
    const uint64_t head = parent + FIELD_OFFSET(struct task_struct, children);
    uint64_t link = read_word(head);
    if (link == head || !find_member((void *)parent))
        return 0;
    for (int i = 0; i < CHILDREN_RUN && link; i++)
        link = mark_children_run(parent, link);
    return 0;
}

// Whether the current process is one that slurmstepd started.
INLINE int is_task(const struct member *member)
{
    return pid_at(BPF_CORE_READ(current_task(), group_leader), member->level) == member->task_pid;
}
