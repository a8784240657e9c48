// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/call.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum {
    RED_ZONE = 128 // below the stack pointer, and still the running function's
};

#if CALL_ARCHITECTURE

static bool transfer(enum __ptrace_request request, pid_t tid, long set, void *value, size_t size)
{
    return ptrace(request, tid, set, &(struct iovec){value, size}) == 0;
}

bool call_read(struct call *call, pid_t tid)
{
    struct user_regs_struct r;
    if (!transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &r, sizeof r))
        return false;
#ifdef __x86_64__
    *call = (struct call){tid, (long)r.orig_rax, {r.rdi, r.rsi, r.rdx}, r.rsp};
#else
    *call = (struct call){tid, (long)r.regs[8], {r.regs[0], r.regs[1], r.regs[2]}, r.sp};
#endif
    return true;
}

// `result` counts only if the call's number is -1, which skips it.
static bool write_registers(const struct call *call, long result)
{
    struct user_regs_struct r;
    if (!transfer(PTRACE_GETREGSET, call->tid, NT_PRSTATUS, &r, sizeof r))
        return false;
#ifdef __x86_64__
    r.orig_rax = (uint64_t)call->number;
    r.rax = call->number < 0 ? (uint64_t)result : r.rax;
    r.rdi = call->arguments[0];
    r.rsi = call->arguments[1];
    r.rdx = call->arguments[2];
#else
    int number = (int)call->number;
    if (!transfer(PTRACE_SETREGSET, call->tid, NT_ARM_SYSTEM_CALL, &number, sizeof number))
        return false;
    r.regs[0] = call->number < 0 ? (uint64_t)result : call->arguments[0];
    r.regs[1] = call->arguments[1];
    r.regs[2] = call->arguments[2];
#endif
    return transfer(PTRACE_SETREGSET, call->tid, NT_PRSTATUS, &r, sizeof r);
}

#else

bool call_read(struct call *call, pid_t tid)
{
    *call = (struct call){.tid = tid};
    return false;
}

static bool write_registers(const struct call *call, long result)
{
    (void)call;
    (void)result;
    return false;
}

#endif

bool call_write(const struct call *call)
{
    return write_registers(call, 0);
}

bool call_fail(const struct call *call, int errnum)
{
    struct call skipped = *call;
    skipped.number = -1;
    return write_registers(&skipped, -errnum);
}

static struct iovec remote(uint64_t address, size_t size)
{
    return (struct iovec){(void *)(uintptr_t)address, size};
}

bool call_read_text(pid_t tid, uint64_t address, char *text, size_t size)
{
    // The read stops short where the mapping ends.
    const struct iovec source = remote(address, size - 1);
    const ssize_t count = process_vm_readv(tid, &(struct iovec){text, size - 1}, 1, &source, 1, 0);
    text[count > 0 ? count : 0] = '\0';
    return count > 0;
}

bool call_replace_text(struct call *call, size_t argument, char *text)
{
    const size_t size = strlen(text) + 1;
    call->arguments[argument] = call->stack - RED_ZONE - size;
    const struct iovec target = remote(call->arguments[argument], size);
    return process_vm_writev(call->tid, &(struct iovec){text, size}, 1, &target, 1, 0) ==
           (ssize_t)size;
}
