// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/gateway.h"

#include <arpa/nameser.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/hash.h"
#include "lib/text.h"
#include "lib/user.h"
#include "validator/rehearsal/seal/seal.h"
#include "validator/site/account.h"

enum {
    PROBE_TIMEOUT_MS = 10000
};

static const char *const harmless_sockets[] = {
    "*/munge.socket.2",
    "/run/slurm/sack.socket",
    "*/run/nscd/socket",
    "*/run/nslcd/socket",
    "*/sss/pipes/nss",
    "*/winbindd/pipe",
    "/run/systemd/userdb/io.systemd.Multiplexer",
};

static bool is_in_scratch(const char *path)
{
    struct stat scratch;
    struct stat status;
    return stat(SEAL_SCRATCH, &scratch) == 0 && stat(path, &status) == 0 &&
           status.st_dev == scratch.st_dev;
}

// The path by which we reach what the thread calls `name`.
static char *full_path(pid_t tid, int directory, const char *name)
{
    if (name[0] == '/')
        return xstrdup(name);
    AUTO_FREE char *link = directory == AT_FDCWD ? xasprintf("/proc/%d/cwd", tid)
                                                 : xasprintf("/proc/%d/fd/%d", tid, directory);
    char base[PATH_MAX] = "";
    return xasprintf("%s/%s", readlink(link, base, sizeof base - 1) < 0 ? link : base, name);
}

// These name the thread's own descriptors, and would name ours if we looked.
static bool is_own_descriptor(const char *path)
{
    return text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
           text_starts_with(path, "/proc/");
}

static bool needs_stand_in(const char *path)
{
    struct stat status;
    if (is_own_descriptor(path) || is_in_scratch(path))
        return false;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode);
    AUTO_FREE char *parent = xstrdup(path);
    return !is_in_scratch(dirname(parent));
}

struct probe {
    int host_root;
    const char *path;
    int flags;
    int errnum;
};

// The mounts inside are all read-only, so the question goes to the host's own.
static int access_on_host(int host_root, const char *path, int mode)
{
    AUTO_FREE char *resolved = realpath(path, NULL);
    if (!resolved || faccessat(host_root, resolved[1] ? resolved + 1 : ".", mode, 0) < 0)
        return errno;
    return 0;
}

static void probe_open(void *exchange)
{
    struct probe *probe = exchange;
    AUTO_FREE char *parent = xstrdup(probe->path);
    probe->errnum = access_on_host(probe->host_root, probe->path, W_OK);
    if (probe->errnum == ENOENT && (probe->flags & O_CREAT) && !text_ends_with(parent, "/"))
        probe->errnum = access_on_host(probe->host_root, dirname(parent), W_OK | X_OK);
    else if (!probe->errnum && (probe->flags & O_EXCL))
        probe->errnum = EEXIST;
}

// The owner of /proc/TID would be root for a process that has just changed its user.
static int find_user(pid_t tid, struct account *user, char name[static 16])
{
    AUTO_FREE char *path = xasprintf("/proc/%d/status", tid);
    AUTO_FCLOSE FILE *status = fopen(path, "re");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (sscanf(line, "Uid: %*s %15s", name) == 1)
            return account_find(name, user, NULL);
    return -1;
}

// Returns 0, or the errno with which the open would fail on the host.
static int make_stand_in(const struct gateway *gateway, pid_t tid, const char *path, int flags,
                         const char *stand_in)
{
    char id[16];
    struct account user;
    struct probe probe = {gateway->host_root, path, flags, 0};
    if (find_user(tid, &user, id) < 0)
        return EACCES;
    user.name = user_name(user.uid);
    if (account_run(&user, probe_open, &probe, sizeof probe, PROBE_TIMEOUT_MS, NULL) < 0)
        return EIO;
    if (probe.errnum)
        return probe.errnum;
    // Open to all, because root may open a log that SlurmUser opens again later.
    if (mknod(stand_in, S_IFREG, 0) < 0 || chown(stand_in, user.uid, (gid_t)-1) < 0 ||
        chmod(stand_in, DEFFILEMODE) < 0)
        return errno;
    return 0;
}

bool gateway_open(const struct gateway *gateway, struct call *call)
{
    const size_t name_index = call->number == SYS_openat ? 1 : 0;
    uint64_t *flags = &call->arguments[name_index + 1];
#ifdef SYS_creat
    if (call->number == SYS_creat) {
        call->number = SYS_open;
        call->arguments[2] = *flags;
        *flags = O_CREAT | O_WRONLY | O_TRUNC;
    }
#endif
    char name[PATH_MAX];
    if (!call_read_text(call->tid, call->arguments[name_index], name, sizeof name))
        return call_fail(call, EFAULT);
    AUTO_FREE char *path =
        full_path(call->tid, name_index ? (int)call->arguments[0] : AT_FDCWD, name);
    if (!needs_stand_in(path))
        return true;

    AUTO_FREE char *stand_in = xasprintf(SEAL_SCRATCH "/stand-in.%" PRIx64, hash_text(path));
    const int errnum = access(stand_in, F_OK) == 0
                           ? 0
                           : make_stand_in(gateway, call->tid, path, (int)*flags, stand_in);
    if (errnum)
        return call_fail(call, errnum);
    *flags &= ~(uint64_t)O_EXCL;
    return call_replace_text(call, name_index, stand_in) && call_write(call);
}

static bool is_harmless_socket(const struct gateway *gateway, const char *path)
{
    for (size_t i = 0; i < ARRAY_SIZE(harmless_sockets); i++)
        if (fnmatch(harmless_sockets[i], path, 0) == 0)
            return true;
    return (gateway->auth_socket && strcmp(path, gateway->auth_socket) == 0) || is_in_scratch(path);
}

enum gateway_connection gateway_connect(const struct gateway *gateway, const struct call *call)
{
    union {
        struct sockaddr_un local;
        struct sockaddr_in internet; // IPv6 has its port in the same place
        char text[sizeof(struct sockaddr_un) + 1];
    } address = {.text = ""};
    const size_t size = MIN((socklen_t)call->arguments[2], sizeof address.local) + 1;
    if (!call_read_text(call->tid, call->arguments[1], address.text, size))
        return call_fail(call, EFAULT) ? GATEWAY_HARMLESS : GATEWAY_BROKEN;

    // The network namespace holds in all but the sockets that have a path. The resolver connects
    // to port 0 to learn of routes.
    if (address.local.sun_family != AF_UNIX) {
        const unsigned port = ntohs(address.internet.sin_port);
        return port == 0 || port == NS_DEFAULTPORT ? GATEWAY_HARMLESS : GATEWAY_CUT_OFF;
    }
    const char *name = address.text + offsetof(struct sockaddr_un, sun_path);
    if (!name[0])
        return GATEWAY_CUT_OFF;
    AUTO_FREE char *path = full_path(call->tid, AT_FDCWD, name);
    if (is_harmless_socket(gateway, path))
        return GATEWAY_HARMLESS;
    const bool is_absent = access(path, F_OK) < 0 && errno == ENOENT;
    if (!call_fail(call, is_absent ? ENOENT : ECONNREFUSED))
        return GATEWAY_BROKEN;
    return is_absent ? GATEWAY_HARMLESS : GATEWAY_CUT_OFF;
}
