// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/thread.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/xalloc.h"

#if THREAD_ARCHITECTURE

static bool get_registers(pid_t thread, struct user_regs_struct *registers)
{
    struct iovec place = {registers, sizeof *registers};
    return ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &place) == 0;
}

static bool set_registers(pid_t thread, long set, void *registers, size_t size)
{
    struct iovec place = {registers, size};
    return ptrace(PTRACE_SETREGSET, thread, set, &place) == 0;
}

bool thread_get_call(pid_t thread, struct thread_call *call)
{
    struct user_regs_struct r;
    if (!get_registers(thread, &r))
        return false;
#ifdef __x86_64__
    *call = (struct thread_call){(long)r.orig_rax, {r.rdi, r.rsi, r.rdx}};
#else
    *call = (struct thread_call){(long)r.regs[8], {r.regs[0], r.regs[1], r.regs[2]}};
#endif
    return true;
}

// `value` is the first argument, or with the number -1 the result.
static bool replace_call(pid_t thread, int number, long value)
{
    struct user_regs_struct r;
    if (!get_registers(thread, &r))
        return false;
#ifdef __x86_64__
    r.orig_rax = (unsigned long long)number;
    *(number < 0 ? &r.rax : &r.rdi) = (unsigned long long)value;
#else
    r.regs[0] = (unsigned long long)value;
    if (!set_registers(thread, NT_ARM_SYSTEM_CALL, &number, sizeof number))
        return false;
#endif
    return set_registers(thread, NT_PRSTATUS, &r, sizeof r);
}

#else

bool thread_get_call(pid_t thread, struct thread_call *call)
{
    (void)thread;
    (void)call;
    return false;
}

static bool replace_call(pid_t thread, int number, long value)
{
    (void)thread;
    (void)number;
    (void)value;
    return false;
}

#endif

bool thread_fail_call(pid_t thread, int errnum)
{
    return replace_call(thread, -1, -errnum);
}

bool thread_exit_instead(pid_t thread)
{
    return replace_call(thread, SYS_exit_group, 0);
}

size_t thread_read(pid_t thread, uint64_t address, void *bytes, size_t size)
{
    const struct iovec here = {bytes, size};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process
    const struct iovec there = {(void *)(uintptr_t)address, size};
    const ssize_t count = process_vm_readv(thread, &here, 1, &there, 1, 0);
    return count < 0 ? 0 : (size_t)count;
}

uint64_t thread_status(pid_t thread, const char *key, int base)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/status", (int)thread);
    AUTO_FREE char *label = xasprintf("\n%s:", key);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char text[1 << 14] = "";
    const char *line =
        file_pread_all(fd, text, sizeof text - 1, 0) > 0 ? strstr(text, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, base) : UINT64_MAX;
}
