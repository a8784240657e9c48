// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "validator/rehearsal/seal/thread.h"

enum {
    // What a daemon that root starts needs to open its files and to become its user.
    KEPT_CAPABILITIES = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER | 1 << CAP_KILL |
                        1 << CAP_SETGID | 1 << CAP_SETUID | 1 << CAP_NET_BIND_SERVICE,
    MOST_OPEN_FILES = 65536,
    WRITING = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC,
    SOCKET_TYPE_MASK = 0xf,
    X32_CALLS = 0x40000000,
    // Newer than RHEL 8's headers, and the same on every processor.
    CALL_IO_URING_SETUP = 425,
    CALL_OPENAT2 = 437,
};

// clang-format off
#define LOAD(member)          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define RETURN(action)        BPF_STMT(BPF_RET | BPF_K, action)
#define FAIL(errnum)          (SECCOMP_RET_ERRNO | (errnum))
#define UNLESS(value, skip)   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skip)
#define CASE(value, action)   UNLESS(value, 1), RETURN(action)
#define TRACE_IF_WRITING(call, flags)                                                      \
    UNLESS(call, 4), LOAD(args[flags]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, WRITING, 0, 1), \
    RETURN(SECCOMP_RET_TRACE), RETURN(SECCOMP_RET_ALLOW)
// clang-format on

static int install_filter(bool has_one_user)
{
    struct sock_filter program[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, THREAD_ARCHITECTURE, 1, 0),
        RETURN(FAIL(ENOSYS)),
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1),
        RETURN(FAIL(ENOSYS)),

        TRACE_IF_WRITING(SYS_openat, 2),
#ifdef SYS_open
        TRACE_IF_WRITING(SYS_open, 1),
        CASE(SYS_creat, SECCOMP_RET_TRACE),
        CASE(SYS_mkdir, SECCOMP_RET_TRACE),
#endif
        CASE(SYS_mkdirat, SECCOMP_RET_TRACE),
        CASE(SYS_connect, SECCOMP_RET_TRACE),
        CASE(SYS_execve, SECCOMP_RET_TRACE),
        CASE(SYS_execveat, SECCOMP_RET_TRACE),

        // These would open and connect without the tracer.
        CASE(CALL_OPENAT2, FAIL(ENOSYS)),
        CASE(CALL_IO_URING_SETUP, FAIL(ENOSYS)),
        // No namespace holds keyrings, the kernel's log, or probes.
        CASE(SYS_add_key, FAIL(EPERM)),
        CASE(SYS_request_key, FAIL(EPERM)),
        CASE(SYS_keyctl, FAIL(EPERM)),
        CASE(SYS_syslog, FAIL(EPERM)),
        CASE(SYS_bpf, FAIL(EPERM)),
        CASE(SYS_perf_event_open, FAIL(EPERM)),
        // A user namespace forbids this even where it would change nothing.
        CASE(SYS_setgroups, has_one_user ? FAIL(0) : SECCOMP_RET_ALLOW),

        // Other families, such as vsock, lead out of a network namespace. A datagram can be sent to
        // a path, such as syslog's or systemd's, without a connect().
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 1, 0),
        RETURN(SECCOMP_RET_ALLOW),
        LOAD(args[0]),
        CASE(AF_INET, SECCOMP_RET_ALLOW),
        CASE(AF_INET6, SECCOMP_RET_ALLOW),
        CASE(AF_NETLINK, SECCOMP_RET_ALLOW),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_UNIX, 1, 0),
        RETURN(FAIL(EAFNOSUPPORT)),
        LOAD(args[1]),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE_MASK),
        CASE(SOCK_STREAM, SECCOMP_RET_ALLOW),
        CASE(SOCK_SEQPACKET, SECCOMP_RET_ALLOW),
        RETURN(FAIL(EACCES)),
    };
    const struct sock_fprog filter = {ARRAY_SIZE(program), program};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return -1;
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static int drop_capabilities(void)
{
    for (unsigned long number = 0; prctl(PR_CAPBSET_READ, number) >= 0; number++)
        if (!((uint64_t)KEPT_CAPABILITIES >> number & 1) && prctl(PR_CAPBSET_DROP, number) < 0)
            return -1;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (syscall(SYS_capget, &header, sets) < 0)
        return -1;
    const uint32_t kept = sets[0].permitted & KEPT_CAPABILITIES;
    sets[0] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
    sets[1] = (struct __user_cap_data_struct){0};
    return (int)syscall(SYS_capset, &header, sets);
}

// The tracer lets no core be dumped. A limit of 1 would stop even one that is piped to a program.
static int set_limits(void)
{
    struct rlimit core;
    struct rlimit files;
    if (getrlimit(RLIMIT_CORE, &core) < 0 || getrlimit(RLIMIT_NOFILE, &files) < 0)
        return -1;
    core.rlim_cur = core.rlim_max = MIN(core.rlim_max, 1);
    files.rlim_cur = files.rlim_max = MIN(files.rlim_max, MOST_OPEN_FILES);
    return setrlimit(RLIMIT_CORE, &core) < 0 ? -1 : setrlimit(RLIMIT_NOFILE, &files);
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

int confine_self(const struct mounts *mounts, bool as_root, struct error *error)
{
    reset_signals();
    if (setsid() < 0 || set_limits() < 0 || drop_capabilities() < 0)
        return error_sys(error, "cannot give up privileges");
    if (!as_root && (setgid(mounts->user.gid) < 0 || setuid(mounts->user.uid) < 0))
        return error_sys(error, "cannot become %s", mounts->user.name);
    if (install_filter(mounts->has_one_user) < 0)
        return error_sys(error, "cannot filter system calls");
    return 0;
}
