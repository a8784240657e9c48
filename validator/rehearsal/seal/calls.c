// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/calls.h"

#include <libgen.h>
#include <netdb.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/text.h"
#include "validator/rehearsal/seal/thread.h"

// A judgement is one of these, or an errno to fail with.
enum {
    PROCEED = 0,
    EXIT_INSTEAD = -1,
};

enum {
    LARGEST_COPY = 16 << 20, // a larger file, which is a log, starts empty
    MOST_LINKS = 40,
    DNS_PORT = 53,
};

// How the paths of the name services' sockets end. None of them takes an order from a look-up.
static const char *const look_up_sockets[] = {
    "/nscd/socket",
    "/nslcd/socket",
    "/sss/pipes/nss",
    "/winbindd/pipe",
    "/systemd/userdb/io.systemd.DynamicUser",
    "/systemd/userdb/io.systemd.Multiplexer",
};

// A path of the thread's, as one that leads to the same place for the tracer.
static char *own_path(pid_t thread, int directory, const char *path)
{
    if (text_starts_with(path, "/proc/self/"))
        return xasprintf("/proc/%d/%s", (int)thread, path + strlen("/proc/self/"));
    if (path[0] == '/')
        return xstrdup(path);
    if (directory == AT_FDCWD)
        return xasprintf("/proc/%d/cwd/%s", (int)thread, path);
    return xasprintf("/proc/%d/fd/%d%s%s", (int)thread, directory, *path ? "/" : "", path);
}

static char *read_path(pid_t thread, int directory, uint64_t address)
{
    char path[PATH_MAX + 1] = "";
    thread_read(thread, address, path, PATH_MAX);
    return own_path(thread, directory, path);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool calls_runs_daemon(const struct calls *calls, pid_t thread)
{
    AUTO_FREE char *link = xasprintf("/proc/%d/exe", (int)thread);
    char program[PATH_MAX] = "";
    struct stat status;
    return (stat(link, &status) == 0 && is_same_file(&status, &calls->daemon_file)) ||
           (readlink(link, program, sizeof program - 1) > 0 &&
            strstr(basename(program), calls->daemon_name));
}

// The daemon's other threads do without their peers, as they must when a peer is down.
PRINTF_LIKE(3)
static void note_obstacle(struct calls *calls, pid_t thread, const char *format, ...)
{
    if (thread != calls->daemon && calls_runs_daemon(calls, thread))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(calls->obstacle, sizeof calls->obstacle, format, arguments);
    va_end(arguments);
}

static int copy_for_writing(struct mounts *mounts, const char *path, const struct stat *status,
                            int flags, bool as_root)
{
    const bool keeps_bytes =
        S_ISREG(status->st_mode) && !(flags & O_TRUNC) && status->st_size <= LARGEST_COPY;
    AUTO_CLOSE int original = keeps_bytes ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    AUTO_CLOSE int copy = mounts_replace_file(mounts, path);
    if (copy < 0 || (original >= 0 && sendfile(copy, original, NULL, LARGEST_COPY) < 0))
        return -1;
    if (as_root && !mounts->has_one_user && fchown(copy, status->st_uid, status->st_gid) < 0)
        return -1;
    return fchmod(copy, (status->st_mode & ACCESSPERMS) | (as_root ? 0 : S_IRUSR | S_IWUSR));
}

// The directory in which a file of this missing path would be made, or null.
static char *directory_of_new_file(const char *path)
{
    AUTO_FREE char *name = xstrdup(path);
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(name, target, sizeof target)) > 0; i++) {
        AUTO_FREE char *link = name;
        name = xasprintf("%s/%.*s", target[0] == '/' ? "" : dirname(link), (int)length, target);
    }
    return realpath(dirname(name), NULL);
}

// Whatever is left to proceed without a copy meets a read-only mount.
static int judge_write(struct calls *calls, pid_t thread, const char *path, int flags)
{
    struct mounts *mounts = calls->mounts;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) || (flags & O_EXCL) : !(flags & O_CREAT))
        return PROCEED;
    AUTO_FREE char *place = exists ? realpath(path, NULL) : directory_of_new_file(path);
    if (!place || stat(place, &status) < 0 ||
        mounts_is_private(mounts, status.st_dev, status.st_ino) ||
        (S_ISCHR(status.st_mode) && text_starts_with(place, "/dev/")) ||
        text_starts_with(place, "/proc/") || text_starts_with(place, "/sys/"))
        return PROCEED;

    const bool as_root = thread_status(thread, "Uid", 10) == 0;
    const int refusal = mounts_ask_host(mounts, place, exists ? W_OK : W_OK | X_OK, as_root);
    if (refusal)
        return refusal;
    if ((exists ? copy_for_writing(mounts, place, &status, flags, as_root)
                : mounts_shadow(mounts, place)) == 0)
        return PROCEED;
    note_obstacle(calls, thread, "a write to %s (%s)", place, strerror(errno));
    return EROFS;
}

static int judge_open(struct calls *calls, pid_t thread, int directory, uint64_t address, int flags)
{
    AUTO_FREE char *path = read_path(thread, directory, address);
    return text_starts_with(path, "/dev/fd/") ? PROCEED : judge_write(calls, thread, path, flags);
}

static int judge_socket_file(struct calls *calls, pid_t thread, const char *name)
{
    AUTO_FREE char *path = own_path(thread, AT_FDCWD, name);
    struct stat status;
    if (stat(path, &status) < 0)
        return errno;
    if (status.st_dev == calls->mounts->scratch_device)
        return PROCEED;
    for (size_t i = 0; i < ARRAY_SIZE(look_up_sockets); i++)
        if (text_ends_with(path, look_up_sockets[i]))
            return PROCEED;
    note_obstacle(calls, thread, "a connection to %s", name);
    return ECONNREFUSED;
}

// Network addresses and abstract sockets belong to the network namespace, so they lead nowhere.
static int judge_connect(struct calls *calls, pid_t thread, uint64_t where, socklen_t size)
{
    union {
        struct sockaddr any;
        struct sockaddr_un file;
        struct sockaddr_in v4; // its port is where IPv6 has it
        char with_nul[sizeof(struct sockaddr_un) + 1];
    } address = {.with_nul = ""};
    size = MIN(size, sizeof address.file);
    if (thread_read(thread, where, &address, size) != size)
        return EFAULT;
    if (address.any.sa_family == AF_UNIX && address.file.sun_path[0])
        return judge_socket_file(calls, thread, address.with_nul + sizeof(sa_family_t));

    const uint16_t port = ntohs(address.v4.sin_port);
    if ((address.any.sa_family != AF_INET && address.any.sa_family != AF_INET6) || !port ||
        port == DNS_PORT)
        return PROCEED;
    char host[NI_MAXHOST];
    if (port != calls->optional_port &&
        getnameinfo(&address.any, size, host, sizeof host, NULL, 0, NI_NUMERICHOST) == 0)
        note_obstacle(calls, thread, "a connection to %s, port %u", host, port);
    // The daemon would try a peer at the seal's own address again and again, or reach itself.
    return calls_runs_daemon(calls, thread) ? ENETUNREACH : PROCEED;
}

// system() and popen() run "sh -c".
static bool is_shell_of_script(pid_t thread, const char *path, uint64_t argv)
{
    uint64_t words[2] = {0};
    char name[sizeof "sh"] = "";
    char option[sizeof "-c"] = "";
    thread_read(thread, argv, words, sizeof words);
    thread_read(thread, words[0], name, sizeof name);
    thread_read(thread, words[1], option, sizeof option);
    return strcmp(path, "/bin/sh") == 0 && memcmp(name, "sh", sizeof name) == 0 &&
           memcmp(option, "-c", sizeof option) == 0;
}

static int judge_exec(const struct calls *calls, pid_t thread, int directory, uint64_t address,
                      uint64_t argv)
{
    if (!calls_runs_daemon(calls, thread))
        return PROCEED;
    AUTO_FREE char *path = read_path(thread, directory, address);
    AUTO_FREE char *own_program = xasprintf("/proc/%d/exe", (int)thread);
    struct stat program;
    struct stat own;
    if (stat(path, &program) < 0)
        return errno;
    // A file without a name is a script that the daemon carries within itself.
    if ((stat(own_program, &own) == 0 && is_same_file(&program, &own)) || program.st_nlink == 0 ||
        is_shell_of_script(thread, path, argv))
        return PROCEED;
    return EXIT_INSTEAD;
}

static int judge(struct calls *calls, pid_t thread, const struct thread_call *call)
{
    const uint64_t *a = call->arguments;
    switch (call->number) {
#ifdef SYS_open
    case SYS_open:
        return judge_open(calls, thread, AT_FDCWD, a[0], (int)a[1]);
    case SYS_creat:
        return judge_open(calls, thread, AT_FDCWD, a[0], O_CREAT | O_TRUNC);
    case SYS_mkdir:
        return judge_open(calls, thread, AT_FDCWD, a[0], O_CREAT | O_EXCL);
#endif
    case SYS_openat:
        return judge_open(calls, thread, (int)a[0], a[1], (int)a[2]);
    case SYS_mkdirat:
        return judge_open(calls, thread, (int)a[0], a[1], O_CREAT | O_EXCL);
    case SYS_connect:
        return judge_connect(calls, thread, a[1], (socklen_t)a[2]);
    case SYS_execve:
        return judge_exec(calls, thread, AT_FDCWD, a[0], a[1]);
    case SYS_execveat:
        return judge_exec(calls, thread, (int)a[0], a[1], a[2]);
    default:
        return ENOSYS;
    }
}

bool calls_judge(struct calls *calls, pid_t thread)
{
    struct thread_call call;
    if (!thread_get_call(thread, &call))
        return false;
    const int judgement = judge(calls, thread, &call);
    if (judgement == EXIT_INSTEAD)
        return thread_exit_instead(thread);
    return judgement == PROCEED || thread_fail_call(thread, judgement);
}
