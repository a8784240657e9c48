// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/live/thread.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "lib/cleanup.h"
#include "lib/debug/stopped_thread.h"
#include "lib/text.h"

#define RESTART_UNLESS_HANDLED (-514) // the kernel's ERESTARTNOHAND

// signal(7) lists the calls that fail after a stop. A write may also return with a part written.
static bool resumes_after_stop(uint32_t tid, const struct system_call *call)
{
    switch (call->number) {
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_pause:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
    case SYS_rt_sigsuspend:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_flock:
        return true;
    case SYS_read: {
        AUTO_FREE char *name = xasprintf("fd/%d", (int)call->arguments[0]);
        AUTO_FREE char *target = procfs_link(tid, name);
        return target && text_starts_with(target, "pipe:");
    }
    default:
        return false;
    }
}

// glibc registers a list that lies within struct pthread, which is near enough to find Python's
// state by.
static uint64_t near_thread_pointer(uint32_t tid)
{
    uint64_t list = 0;
    syscall(SYS_get_robust_list, (long)tid, &list, &(size_t){0});
    return list;
}

struct live_thread live_thread_open(uint32_t tid)
{
    struct live_thread thread = {.tid = tid, .found.own_tid = tid};
    struct process_status status;
    if (!machine_native() || !procfs_status(&status, tid))
        return thread;
    memcpy(thread.found.name, status.name, sizeof thread.found.name);
    thread.found.thread_pointer = near_thread_pointer(tid);
    struct thread_state *state = &thread.found.state;
    struct system_call call;
    const bool is_asleep = procfs_system_call(&call, tid);
    if (is_asleep) {
        *state = (struct thread_state){.flags = THREAD_HAS_REGISTERS, .pc = call.pc, .sp = call.sp};
        state->registers[machine_native()->sp] = call.sp;
    } else {
        state->flags = THREAD_WAS_RUNNING;
    }
    if (is_asleep ? status.state == 'S' && resumes_after_stop(tid, &call) : status.state != 'Z')
        thread.is_seized = ptrace(PTRACE_SEIZE, (pid_t)tid, NULL, (long)PTRACE_O_TRACEEXEC) == 0;
    return thread;
}

void live_thread_interrupt(struct live_thread *thread)
{
    if (thread->is_seized)
        thread->is_seized = ptrace(PTRACE_INTERRUPT, (pid_t)thread->tid, NULL, NULL) == 0;
}

// A thread that was running may have entered a call such as epoll_wait() just before the stop. If
// a signal is due as well, the call still fails as it would have.
static void undo_interruption(pid_t tid)
{
#ifdef __x86_64__
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &registers) == 0 && (int64_t)registers.orig_rax >= 0 &&
        registers.orig_rax != SYS_close && (int64_t)registers.rax == -EINTR) {
        registers.rax = (uint64_t)RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, tid, NULL, &registers);
    }
#else
    (void)tid;
#endif
}

bool live_thread_take_stop(struct live_thread *thread, int wait_status)
{
    const int event = wait_status >> 16;
    struct thread_state state = {0};
    if (!WIFSTOPPED(wait_status) || event == PTRACE_EVENT_EXEC ||
        stopped_thread_read_state(&state, (pid_t)thread->tid, NULL) < 0)
        return false;
    if (event == PTRACE_EVENT_STOP)
        undo_interruption((pid_t)thread->tid);
    else
        thread->stop_signal = WSTOPSIG(wait_status);
    struct thread_state *found = &thread->found.state;
    *found = (struct thread_state){
        .flags = found->flags | THREAD_HAS_REGISTERS, .pc = state.pc, .sp = state.sp};
    memcpy(found->registers, state.registers, sizeof found->registers);
    return true;
}

void live_thread_release(struct live_thread *thread)
{
    ptrace(PTRACE_DETACH, (pid_t)thread->tid, NULL, (long)thread->stop_signal);
    thread->is_seized = false;
}
