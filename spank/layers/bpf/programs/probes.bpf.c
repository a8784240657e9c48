// SPDX-License-Identifier: GPL-2.0-or-later
// The hooks, and which ends of a step's processes are crashes.
#include "spank/layers/bpf/programs/members.h"
#include "spank/layers/bpf/programs/notes.h"
#include "spank/layers/bpf/programs/process.h"
#include "spank/layers/bpf/programs/threads.h"

#define FAULT_SIGNALS (1u << SIGILL | 1u << SIGABRT | 1u << SIGBUS | 1u << SIGFPE | 1u << SIGSEGV)
#define KILL_SIGNALS (1u << SIGINT | 1u << SIGQUIT | 1u << SIGKILL | 1u << SIGTERM)
// Runtimes answer these with a backtrace and a fatal signal. A handler of SIGTERM often saves the
// program's work instead, so an abort there is the program's own failure.
#define PASSED_ON_SIGNALS (EVENT_CRASH_SIGNALS | 1u << SIGINT | 1u << SIGQUIT)
#define LONGEST_HANDLER_NS (60 * 1000000000ull)

// After the tracepoint, the kernel may still move the pc over an interrupted system call.
#ifdef __TARGET_ARCH_x86
#define RESTART_SHIFT (-2)
#else
#define RESTART_SHIFT 4
#endif

char LICENSE[] SEC("license") = "GPL";

INLINE int is_among(uint32_t signals, uint64_t number)
{
    return number < 32 && signals >> number & 1;
}

// pam_slurm_adopt has the extern step's slurmstepd move a process into the step's cgroup.
SEC("raw_tracepoint/cgroup_attach_task")
int crashlog_adopt(const uint64_t *arguments)
{
    const uint64_t process = arguments[2];
    if (BPF_CORE_READ((struct task_struct *)process, tgid) != current_host_pid() &&
        !mark_like(process, process))
        mark_under_stepd(process, process, (uint64_t)current_task());
    return 0;
}

INLINE int is_named_slurmstepd(const char *name)
{
    return *(const uint64_t *)name == *(const uint64_t *)"slurmste";
}

INLINE int are_of_one_job(const struct member *a, const struct member *b)
{
    const struct probe_step *first = step_of(a);
    const struct probe_step *second = step_of(b);
    return first && second && first->job_id == second->job_id && first->uid == second->uid;
}

INLINE void describe_sender(struct member *target, uint32_t target_host_pid)
{
    struct task_struct *leader = BPF_CORE_READ(current_task(), group_leader);
    char name[sizeof target->sender.name] __attribute__((aligned(8))) = {};
    BPF_CORE_READ_STR_INTO(&name, leader, comm);
    __builtin_memcpy(target->sender.name, name, sizeof name);
    target->sender.pid = pid_at(leader, target->level);
    target->sender.uid = bpf_get_current_uid_gid();

    struct probe_step_key key;
    const struct member *sender = find_member(leader);
    if (current_host_pid() == target_host_pid)
        target->sender.origin = EVENT_FROM_SELF;
    else if (step_led_by(leader, &key) || (is_named_slurmstepd(name) && target->sender.uid == 0))
        target->sender.origin = EVENT_FROM_SLURM;
    else if (sender && are_of_one_job(sender, target))
        target->sender.origin = EVENT_FROM_STEP;
    else
        target->sender.origin = EVENT_FROM_OUTSIDE;
}

enum evidence {
    CHEAP_EVIDENCE,
    ALL_EVIDENCE
};

// Whether the current thread is in the handler of its last fault, or back at the faulty
// instruction.
GLOBAL int is_fault_live(uint32_t thread, uint32_t evidence)
{
    const struct fault *fault = bpf_map_lookup_elem(&crashlog_faults, &thread);
    const uint64_t saved = fault ? find_registers() : 0;
    if (!fault || !saved || fault->sender.origin)
        return 0;
    struct task_struct *task = current_task();
    const uint64_t sp = read_word(saved + SAVED_SP * 8);
    if (is_on_alternate_stack(task, sp) && !is_on_alternate_stack(task, fault->signal.sp))
        return 1;
    if (sp < fault->signal.sp &&
        BPF_CORE_READ(task, blocked.sig[0]) >> ((fault->signal.number - 1) & 63) & 1)
        return 1;
    if (evidence == CHEAP_EVIDENCE)
        return 0;
    if (sp == fault->signal.sp)
        return read_word(saved + SAVED_PC * 8) == fault->signal.pc;
    // Julia's handler of SIGABRT unblocks it.
    return (fault->is_undeferred || fault->signal.number == SIGABRT) &&
           stack_has_frame(sp, fault->signal.sp, fault->signal.pc);
}

INLINE struct fault *find_live_fault(const struct member *member)
{
    const uint32_t thread = bpf_get_current_pid_tgid();
    if (!member->has_faults || !is_fault_live(thread, ALL_EVIDENCE))
        return 0;
    return bpf_map_lookup_elem(&crashlog_faults, &thread);
}

// Whether the current thread is in the handler of a signal that another process sent. A blocked
// signal proves little here, since raise() blocks them all in glibc before 2.34.
GLOBAL int is_handling_sent_signal(uint32_t thread)
{
    const struct fault *sent = bpf_map_lookup_elem(&crashlog_faults, &thread);
    const uint64_t saved = sent ? find_registers() : 0;
    if (!sent || !saved || !sent->sender.origin ||
        bpf_ktime_get_ns() - sent->time_ns > LONGEST_HANDLER_NS)
        return 0;
    struct task_struct *task = current_task();
    const uint64_t sp = read_word(saved + SAVED_SP * 8);
    if (is_on_alternate_stack(task, sp) && !is_on_alternate_stack(task, sent->signal.sp))
        return 1;
    return stack_has_frame(sp, sent->signal.sp, sent->signal.pc) ||
           stack_has_frame(sp, sent->signal.sp, sent->signal.pc + RESTART_SHIFT);
}

// A handler that raises its signal again, or aborts, only passes on what the sender began.
INLINE void credit_first_sender(struct member *member, uint32_t number)
{
    const uint32_t thread = bpf_get_current_pid_tgid();
    if (member->sender.origin != EVENT_FROM_SELF || !member->has_faults ||
        !is_handling_sent_signal(thread))
        return;
    const struct fault *sent = bpf_map_lookup_elem(&crashlog_faults, &thread);
    if (sent && (sent->signal.number == number || EVENT_IS_DELIBERATE(sent->sender.origin)))
        member->sender = sent->sender;
}

// Every thread dies of a kill, and the first to do so is often an idle one. Prefer the thread that
// met the limit, unless it is a library's helper and the main thread has a script's line to show.
GLOBAL uint64_t choose_thread(uint64_t target)
{
    struct task_struct *leader = BPF_CORE_READ((struct task_struct *)target, group_leader);
    struct task_struct *task = current_task();
    const int is_own = BPF_CORE_READ(task, group_leader) == leader;
    return is_own && (task == leader || find_python_slot(thread_pointer_of(task)) ||
                      !find_python_slot(thread_pointer_of(leader)))
               ? (uint64_t)task
               : (uint64_t)leader;
}

INLINE int is_left_to_another_thread(const struct member *member)
{
    struct task_struct *chosen = (void *)member->chosen_thread;
    return chosen && chosen != current_task() &&
           BPF_CORE_READ(chosen, tgid) == current_host_pid() &&
           !(BPF_CORE_READ(chosen, flags) & PF_EXITING);
}

// Notes who sends a signal, which the target cannot tell once it is dying of it.
SEC("raw_tracepoint/signal_generate")
int crashlog_send(const uint64_t *arguments)
{
    const uint32_t number = arguments[0];
    const uint32_t result = arguments[4];
    struct task_struct *target = (void *)arguments[2];
    const int is_delivered = result == TRACE_SIGNAL_DELIVERED || result == TRACE_SIGNAL_LOSE_INFO;
    // A process may ignore SIGTERM, but the step is ending all the same.
    if (is_delivered ? !is_among(EVENT_CRASH_SIGNALS | KILL_SIGNALS, number) &&
                           BPF_CORE_READ(target, signal, group_exit_code) != number
                     : number != SIGTERM)
        return 0;
    if (!is_delivered)
        return note_ignored_ending();
    const uint32_t host_pid = BPF_CORE_READ(target, tgid);
    struct member *member = find_member(target);
    if (!member ||
        (member->signal && member->signal == BPF_CORE_READ(target, signal, group_exit_code) &&
         member->signal != number))
        return 0;

    struct signal_info info = {.code = arguments[1] == SEND_SIG_PRIV ? SI_KERNEL : SI_USER};
    if (arguments[1] > SEND_SIG_PRIV)
        bpf_probe_read_kernel(&info, sizeof info, (void *)arguments[1]);
    member->signal = number;
    member->sender = (struct event_sender){.origin = EVENT_FROM_KERNEL};
    // A parent's death signal, or the end of a pid namespace.
    if (BPF_CORE_READ(current_task(), flags) & PF_EXITING && !is_among(FAULT_SIGNALS, number))
        member->sender.origin = EVENT_FROM_UNKNOWN;
    else if (info.code == SI_USER || info.code == SI_TKILL || info.code == SI_QUEUE)
        describe_sender(member, host_pid);
    struct probe_step *step = member->sender.origin == EVENT_FROM_SLURM ? step_of(member) : 0;
    if (step && is_among(KILL_SIGNALS, number))
        step->is_ending = 1;
    if (number == SIGTERM || number == SIGKILL)
        note_ending(member, target);
    if (number == SIGKILL && member->sender.origin == EVENT_FROM_KERNEL)
        member->chosen_thread = choose_thread((uint64_t)target);
    credit_first_sender(member, number);
    return 0;
}

INLINE void describe_signal(struct thread_state *signal, const struct signal_info *info)
{
    const int has_address = info->code > 0 && info->code < SI_KERNEL &&
                            is_among(FAULT_SIGNALS | 1u << SIGTRAP, (uint32_t)info->number);
    signal->number = info->number;
    signal->code = info->code;
    signal->address = has_address ? info->address : 0;
    signal->flags = THREAD_HAS_CODE | (has_address ? THREAD_HAS_ADDRESS : 0);
}

// Runtimes fault thousands of times and live, so only the registers are kept, and nothing is told.
INLINE void remember_fault(struct member *member, const struct signal_info *info,
                           const struct signal_action *action, uint32_t is_sent)
{
    const uint32_t thread = bpf_get_current_pid_tgid();
    struct fault *fault = bpf_map_lookup_elem(&crashlog_faults, &thread);
    // A handler that raises its signal again and returns passes it to the next handler in place.
    if (fault && member->has_faults &&
        is_fault_live(thread, info->code > 0 ? CHEAP_EVIDENCE : ALL_EVIDENCE))
        return;
    if (!fault)
        fault = insert_zeros(&crashlog_faults, &thread);
    if (!fault)
        return;
    member->has_faults = 1;
    fault->sender = is_sent ? member->sender : (struct event_sender){};
    fault->time_ns = bpf_ktime_get_ns();
    fault->is_undeferred = action->flags & SA_NODEFER;
    describe_signal(&fault->signal, info);
    copy_registers(&fault->signal);
    // Garbage collectors protect pages on purpose, and may keep a thread in the handler for long.
    if (!is_sent && (info->number != SIGSEGV || info->code != SEGV_ACCERR))
        note_fault(member, fault);
}

// Of a process's threads, only the first to get here goes on. `fatal` may be null.
INLINE void capture(struct member *member, uint32_t kind, const struct signal_info *fatal,
                    const struct fault *fault)
{
    const uint64_t key = PROBE_CRASH_KEY(member->serial, current_host_pid());
    struct probe_step *step = step_of(member);
    if (!step || member->is_judged)
        return;
    member->is_judged = 1;
    // No crash, but the watcher needs to know of it in case the parent repeats the signal.
    const int is_deliberate = !fault && fatal && member->signal == fatal->number &&
                              EVENT_IS_DELIBERATE(member->sender.origin);
    const struct probe_freed *freed = bpf_map_lookup_elem(&crashlog_freed, &member->step);
    if (!freed)
        return;
    const uint64_t quarters = is_task(member) ? 4 : 3;
    struct probe_crash *crash = step->crashes < freed->crashes + PROBE_STEP_CRASHES / 4 * quarters
                                    ? insert_zeros(&crashlog_crash, &key)
                                    : 0;
    if (!crash) {
        if (!find_crash(key) && !is_deliberate)
            __sync_fetch_and_add(&step->lost, 1);
        return;
    }
    __sync_fetch_and_add(&step->crashes, 1);
    crash->step = member->step;
    crash->task_pid = member->task_pid;
    crash->page_limit = is_deliberate ? 0 : freed->pages + PROBE_STEP_PAGES / 4 * quarters;
    struct event *event = &crash->event;
    event->kind = kind;
    event->time_ns = fault ? fault->time_ns : bpf_ktime_get_ns();
    if (fault)
        bpf_probe_read_kernel(&event->fault, sizeof event->fault, &fault->signal);
    if (fatal) {
        describe_signal(&event->fatal, fatal);
        if (member->signal == fatal->number)
            event->sender = member->sender;
    }
    copy_registers(&event->fatal);
    capture_process(key, member->level);
}

// The watcher has the last word on the kernel's kills.
INLINE int is_kill_worth_telling(const struct member *member, uint32_t number)
{
    const struct probe_step *step = step_of(member);
    const uint32_t origin = member->sender.origin;
    if (!step || member->signal != number || number == SIGINT)
        return 0;
    if (origin == EVENT_FROM_KERNEL)
        return number == SIGKILL;
    return !step->is_ending && origin == EVENT_FROM_OUTSIDE;
}

SEC("raw_tracepoint/signal_deliver")
int crashlog_signal(const uint64_t *arguments)
{
    const uint32_t number = arguments[0];
    // Marked when the signal was sent.
    struct member *member =
        is_among(EVENT_CRASH_SIGNALS | KILL_SIGNALS, number) ? find_mark(current_task()) : 0;
    if (!member || is_left_to_another_thread(member))
        return 0;
    if (!member->is_judged && (number == SIGKILL || number == SIGTERM))
        note_told_to_end(member, number, read_word(arguments[2]));
    if (member->is_judged) {
        if (number == SIGKILL)
            capture_thread(member, find_live_fault(member));
        return 0;
    }
    struct signal_info info;
    struct signal_action action;
    bpf_probe_read_kernel(&info, sizeof info, (void *)arguments[1]); // zeros if there is none
    bpf_probe_read_kernel(&action, sizeof action, (void *)arguments[2]);
    const struct signal_struct *process = BPF_CORE_READ(current_task(), signal);
    // Any fatal signal that dumps no core reaches each thread as SIGKILL.
    info.number = number == SIGKILL && BPF_CORE_READ(process, flags) & SIGNAL_GROUP_EXIT
                      ? BPF_CORE_READ(process, group_exit_code) & 0x7f
                      : number;
    const uint32_t origin =
        member->signal == info.number ? member->sender.origin : EVENT_FROM_UNKNOWN;

    if (action.handler != SIG_DFL) {
        const uint32_t is_sent = info.code <= 0 && origin > EVENT_FROM_SELF;
        if (action.handler != SIG_IGN &&
            (is_sent
                 ? is_among(PASSED_ON_SIGNALS, number)
                 : is_among(FAULT_SIGNALS, number) && (info.code > 0 || origin == EVENT_FROM_SELF)))
            remember_fault(member, &info, &action, is_sent);
        return 0;
    }
    if (number != SIGKILL && BPF_CORE_READ(process, flags) & SIGNAL_UNKILLABLE)
        return 0;
    const int is_crash_signal = is_among(EVENT_CRASH_SIGNALS, number);
    const int is_crash = is_crash_signal && (info.code > 0 || !EVENT_IS_DELIBERATE(origin));
    // A runtime may be killed while it handles a harmless fault, but no abort is harmless: its
    // handler has hung, as one does that allocates after malloc has aborted.
    const struct fault *fault = find_live_fault(member);
    if (fault && !is_crash && origin != EVENT_FROM_SELF && fault->signal.number != SIGABRT)
        fault = 0;
    if (number == SIGKILL && origin == EVENT_FROM_KERNEL)
        info.code = SI_KERNEL;
    if (is_crash_signal || fault ||
        (is_among(KILL_SIGNALS, (uint32_t)info.number) &&
         is_kill_worth_telling(member, info.number)))
        capture(member, EVENT_SIGNALED, &info, fault);
    else if (number == SIGKILL && !is_among(KILL_SIGNALS, (uint32_t)info.number))
        note_failure(member, info.number);
    return 0;
}

SEC("raw_tracepoint/vm_unmapped_area")
int crashlog_mmap(const uint64_t *arguments)
{
    note_request();
    return 0;
}

// Only for kernels on which this tracepoint is cheap. Its arguments are the address space, whether
// the lock is for writing, and whether it was won.
SEC("raw_tracepoint/mmap_lock_acquire_returned")
int crashlog_lock(const uint64_t *arguments)
{
    if (arguments[1] && arguments[2])
        note_unloads_of_call(arguments[0]);
    return 0;
}

// For the other kernels. They call it for each area of a file that goes.
SEC("fentry/uprobe_munmap")
int crashlog_unmap(const uint64_t *arguments)
{
    const struct vm_area_struct *area = (void *)arguments[0];
    // mm_users is 0 when the whole address space goes.
    if (area->vm_flags & MAPPING_EXECUTE && area->vm_mm->mm_users.counter)
        note_unload(read_word((uint64_t)&area)); // a mere number, to the verifier
    return 0;
}

// For the thread that ends its process by calling exit.
INLINE void judge_exit(uint32_t code, uint32_t is_last_thread)
{
    struct task_struct *task = current_task();
    if (BPF_CORE_READ(task, flags) & PF_SIGNALED ||
        !(is_last_thread || BPF_CORE_READ(task, signal, flags) & SIGNAL_GROUP_EXIT))
        return;
    const int is_exhausted = code && may_lack_address_space(task);
    const int has_failed = code && has_executed(task);
    struct member *member = has_failed ? find_member(task) : find_mark(task);
    if (!member)
        return;
    const struct fault *fault = find_live_fault(member);
    if (fault || is_exhausted) {
        capture(member, fault ? EVENT_HANDLED_FAULT : EVENT_ADDRESS_LIMIT, 0, fault);
    } else if (has_failed) {
        note_failure(member, 0);
        note_exit_while_ending(member);
    }
}

// Only for kernels on which a process has lost its memory by sched_process_exit.
SEC("fentry/do_exit")
int crashlog_early(const uint64_t *arguments)
{
    const uint32_t code = arguments[0];
    struct task_struct *task = current_task();
    if (code || find_mark(task))
        judge_exit(code, BPF_CORE_READ(task, signal, live.counter) == 1);
    return 0;
}

// By now any core is written.
INLINE void note_end(const struct member *member, struct task_struct *task, uint64_t key)
{
    struct probe_crash *crash = find_crash(key);
    if (!crash)
        return;
    const struct signal_struct *process = BPF_CORE_READ(task, signal);
    struct event *event = &crash->event;
    event->wait_status = BPF_CORE_READ(process, flags) & SIGNAL_GROUP_EXIT
                             ? BPF_CORE_READ(process, group_exit_code)
                             : BPF_CORE_READ(task, exit_code);
    const uint64_t peak = BPF_CORE_READ(process, maxrss);
    if (peak > event->peak_resident)
        event->peak_resident = peak;
    // The killer marks its victim only after sending the signal.
    if (event->kind == EVENT_SIGNALED && event->fatal.number == SIGKILL &&
        event->sender.origin == EVENT_FROM_KERNEL && BPF_CORE_READ(process, oom_mm))
        event->kind = EVENT_OOM_KILLED;
    crash->has_ended = 1;
    struct probe_step *step = step_of(member);
    if (step)
        ring(step);
}

INLINE int is_last_out(struct task_struct *task)
{
    return BPF_CORE_READ(task, signal, live.counter) == 0;
}

// Even if slurmstepd and its watcher are both killed, their step leaves the map.
INLINE void forget_step(struct task_struct *task)
{
    struct probe_step_key key;
    if ((uint32_t)bpf_get_current_uid_gid() != 0 || !is_last_out(task) || !step_led_by(task, &key))
        return;
    bpf_map_delete_elem(&crashlog_steps, &key);
    bpf_map_delete_elem(&crashlog_freed, &key);
}

// Every thread on the node comes through here, and most must leave without a call. Only a typed
// tracepoint may read its argument directly.
INLINE int is_plain_exit(const struct task_struct *typed)
{
    return typed->children.next == &typed->children && typed->real_cred->uid.val != 0 &&
           !*marks_like(typed->tgid) &&
           (!typed->exit_code || (typed->group_leader->flags & PF_FORKNOEXEC &&
                                  typed->signal->rlim[RLIMIT_AS].rlim_cur == EVENT_UNLIMITED));
}

SEC("tp_btf/sched_process_exit")
int crashlog_exit(const uint64_t *arguments)
{
    if (is_plain_exit((void *)arguments[0]))
        return 0;
    struct task_struct *task = current_task();
    const uint32_t code = BPF_CORE_READ(task, exit_code);
    mark_children((uint64_t)task);
    forget_step(task);
    judge_exit(code, is_last_out(task));
    const struct member *member = find_mark(task);
    if (member && member->has_faults)
        bpf_map_delete_elem(&crashlog_faults, &(uint32_t){bpf_get_current_pid_tgid()});
    // Asked again, as the other threads may have gone during a capture.
    if (!member || !is_last_out(task))
        return 0;
    const uint64_t key = PROBE_CRASH_KEY(member->serial, current_host_pid());
    if (member->is_judged)
        note_end(member, task, key);
    if (member->has_note)
        note_end(member, task, PROBE_NOTE_KEY(key));
    return 0;
}

// Not at exit, where a slower thread may still need the mark.
SEC("tp_btf/sched_process_free")
int crashlog_free(const uint64_t *arguments)
{
    struct task_struct *task = (void *)arguments[0];
    const uint32_t thread = task->pid;
    const struct member *member =
        *marks_like(thread) ? bpf_map_lookup_elem(&crashlog_member, &thread) : 0;
    if (member && member->process == (uint64_t)task->signal)
        unmark(member, thread);
    return 0;
}
