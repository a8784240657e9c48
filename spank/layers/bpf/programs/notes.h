// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the processes that did not crash: those that fail, and the stacks of those that are told to
// end. Only the watcher learns later which of them matter.
#pragma once

#include "spank/layers/bpf/programs/members.h"
#include "spank/layers/bpf/programs/process.h"
#include "spank/layers/bpf/programs/threads.h"

#define NOTE_INTERVAL_NS 100000000ull // past a burst
#define FAILURE_BURST 16
#define KILL_BURST 1024
#define BRIEF_LIFE_NS 20000000ull
#define STACK_INTERVAL_NS 2000000000ull // a launcher's SIGKILL soon follows its SIGTERM

// In eighths of the step's room. The rest is kept for crashes.
#define NOTE_EIGHTHS 5
#define NOTE_THREAD_EIGHTHS 3

// A process that was only forked shares its parent's program, which will fail too if it matters.
INLINE int has_executed(struct task_struct *task)
{
    return !(BPF_CORE_READ(task, group_leader, flags) & PF_FORKNOEXEC);
}

INLINE int is_within_rate(uint64_t *paid_until_ns, uint64_t burst)
{
    const uint64_t now = bpf_ktime_get_ns();
    const uint64_t paid = *paid_until_ns > now ? *paid_until_ns : now;
    if (paid - now >= burst * NOTE_INTERVAL_NS)
        return 0;
    *paid_until_ns = paid + NOTE_INTERVAL_NS;
    return 1;
}

// Returns the step's count of pages up to which a note may take more, or 0 if there is no room.
INLINE uint64_t note_page_limit(const struct member *member, uint64_t eighths)
{
    const struct probe_step *step = step_of(member);
    const struct probe_freed *freed = bpf_map_lookup_elem(&crashlog_freed, &member->step);
    if (!step || !freed || step->crashes >= freed->crashes + PROBE_STEP_CRASHES / 8 * eighths)
        return 0;
    const uint64_t limit = freed->pages + PROBE_STEP_PAGES / 8 * eighths;
    return step->pages < limit ? limit : 0;
}

INLINE uint64_t note_key(const struct member *member)
{
    return PROBE_NOTE_KEY(PROBE_CRASH_KEY(member->serial, current_host_pid()));
}

// Null if there is no room, or another thread was first. capture_process() must follow.
INLINE struct probe_crash *begin_note(struct member *member, uint32_t kind)
{
    const uint64_t key = note_key(member);
    struct probe_step *step = step_of(member);
    const uint64_t page_limit = note_page_limit(member, NOTE_EIGHTHS);
    struct probe_crash *note = step && page_limit ? insert_zeros(&crashlog_crash, &key) : 0;
    if (!step || !note)
        return 0;
    __sync_fetch_and_add(&step->crashes, 1);
    member->has_note = 1;
    note->step = member->step;
    note->task_pid = member->task_pid;
    note->page_limit = page_limit;
    note->event.kind = kind;
    note->event.time_ns = bpf_ktime_get_ns();
    copy_registers(&note->event.fatal);
    return note;
}

// For the current process, which is exiting with an error, or dying of a signal that is no crash.
INLINE void note_failure(struct member *member, uint32_t signal)
{
    struct task_struct *leader = BPF_CORE_READ(current_task(), group_leader);
    struct probe_step *step = step_of(member);
    if (!step || !(step->wishes & PROBE_WANTS_FAILURES) || step->is_ending || member->has_note ||
        member->is_judged || member->told_to_end_ns || (signal && current_task() != leader))
        return;
    // A subshell's children count as the shell's.
    struct task_struct *parent = (void *)program_of((uint64_t)BPF_CORE_READ(leader, real_parent));
    const uint64_t now = bpf_ktime_get_ns();
    uint64_t *rate = &step->paid_until_ns[PROBE_RATE_LASTING];
    if (is_task(member))
        rate = &step->paid_until_ns[PROBE_RATE_TASKS];
    else if (now - BPF_CORE_READ(leader, start_time) < BRIEF_LIFE_NS)
        rate = &step->paid_until_ns[PROBE_RATE_BRIEF];
    struct probe_crash *note =
        is_within_rate(rate, FAILURE_BURST) ? begin_note(member, EVENT_FAILED) : 0;
    if (!note) {
        struct member *waiting = find_member(parent);
        if (waiting)
            waiting->missed_child_ns = now;
        return;
    }
    note->missed_child_ns = member->missed_child_ns;
    note->event.parent_pid = pid_at(parent, member->level);
    note->event.fatal.number = signal;
    if (signal && member->signal == signal)
        note->event.sender = member->sender;
    capture_process(note_key(member), member->level);
}

// As SIGTERM or SIGKILL is sent to `target`, whose sender has been described.
INLINE void note_ending(struct member *member, struct task_struct *target)
{
    struct probe_step *step = step_of(member);
    if (!step)
        return;
    if (member->sender.origin == EVENT_FROM_SLURM)
        __sync_fetch_and_add(&step->endings, 1);
    if (step->wishes & PROBE_WANTS_STACKS &&
        (member->sender.origin == EVENT_FROM_SLURM ||
         (member->sender.origin == EVENT_FROM_STEP && has_executed(target) &&
          is_within_rate(&step->paid_until_ns[PROBE_RATE_KILLED], KILL_BURST))))
        member->told_to_end_ns = bpf_ktime_get_ns();
}

GLOBAL int note_ignored_ending(void)
{
    struct probe_step_key key;
    struct probe_step *step = step_led_by(current_task(), &key);
    if (step)
        __sync_fetch_and_add(&step->endings, 1);
    return 0;
}

INLINE void note_thread(const struct member *member)
{
    struct probe_step *step = step_of(member);
    const uint64_t page_limit = note_page_limit(member, NOTE_THREAD_EIGHTHS);
    if (!step || !page_limit || BPF_CORE_READ(current_task(), real_cred, uid.val) != step->uid ||
        dump_mode(current_task()) != DUMPABLE_BY_USER)
        return;
    const uint64_t key = claim_thread_key(note_key(member));
    struct probe_crash *thread = key ? find_crash(key) : 0;
    if (!thread)
        return;
    __sync_fetch_and_add(&step->crashes, 1);
    thread->step = member->step;
    thread->page_limit = page_limit;
    describe_container(thread, step, current_task());
    thread->event.kind = EVENT_STACK;
    copy_thread(thread, key, 0);
    copy_python_frames(thread, key);
    thread->is_captured = 1;
}

// As the current thread is given SIGTERM or SIGKILL. The first thread stands for its process.
INLINE void note_told_to_end(struct member *member, uint32_t number, uint64_t handler)
{
    const uint64_t now = bpf_ktime_get_ns();
    const int is_fatal = number == SIGKILL || handler == SIG_DFL;
    if (!member->told_to_end_ns ||
        (member->stack_taken_ns && now - member->stack_taken_ns < STACK_INTERVAL_NS))
        return;
    if (BPF_CORE_READ(current_task(), group_leader) != current_task()) {
        if (is_fatal)
            note_thread(member);
        return;
    }
    struct probe_crash *note = begin_note(member, EVENT_STACK);
    if (!note)
        return;
    note->event.sender = member->sender;
    if (!is_fatal) { // its handler may run for long, and no other thread will follow
        note->has_ended = 1;
        member->stack_taken_ns = now;
    }
    capture_process(note_key(member), member->level);
}

// MPI_Abort has Slurm end the step, and its rank may exit just before the signal would reach it.
INLINE void note_exit_while_ending(struct member *member)
{
    const struct probe_step *step = step_of(member);
    if (!step || !(step->wishes & PROBE_WANTS_STACKS) || member->has_note || member->is_judged ||
        !(member->told_to_end_ns || (step->is_ending && is_task(member))))
        return;
    struct probe_crash *note = begin_note(member, EVENT_STACK);
    if (!note)
        return;
    note->event.sender = member->sender;
    if (!member->told_to_end_ns)
        note->event.sender.origin = EVENT_FROM_SLURM;
    capture_process(note_key(member), member->level);
}

// Keeps the fault where the watcher can see it.
INLINE void note_fault(const struct member *member, const struct fault *fault)
{
    struct probe_step *step = step_of(member);
    uint64_t place = (uint32_t)bpf_get_current_pid_tgid() % PROBE_RECENT_FAULTS;
    OPAQUE(place);
    if (!step || place >= PROBE_RECENT_FAULTS)
        return;
    struct probe_fault *recent = &step->faults[place];
    recent->pid = pid_at(BPF_CORE_READ(current_task(), group_leader), member->level);
    recent->tid = pid_at(current_task(), member->level);
    bpf_probe_read_kernel(&recent->signal, sizeof recent->signal, &fault->signal);
    recent->time_ns = fault->time_ns;
}
