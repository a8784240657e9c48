// SPDX-License-Identifier: GPL-2.0-or-later
// Three processes serve the caller, and each is killed when its parent ends. The keeper makes the
// namespaces. Its child is their first process, whose end takes all others in them along. The
// resolver stays outside, and answers their questions about host names.
#include "validator/rehearsal/seal/seal.h"

#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/timestamp.h"
#include "validator/rehearsal/seal/resolver.h"

enum {
    NAMESPACES = CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS,
    SCRATCH = 0,
    QUESTIONS = 1,
};

struct shared {
    struct error error;
    max_align_t exchange[];
};

struct task {
    const struct seal_spec *spec;
    seal_body *body;
    // Both in memory that is shared with the caller.
    void *exchange;
    struct error *error;
    int channel; // to the caller
    int questions;
    struct network_addresses addresses;
};

union descriptors_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(2 * sizeof(int))];
};

static int send_descriptors(int channel, const int fds[2])
{
    union descriptors_message control = {.header = {.cmsg_len = CMSG_LEN(2 * sizeof(int)),
                                                    .cmsg_level = SOL_SOCKET,
                                                    .cmsg_type = SCM_RIGHTS}};
    memcpy(control.bytes + CMSG_LEN(0), fds, 2 * sizeof(int));
    const struct msghdr message = {.msg_control = &control, .msg_controllen = sizeof control};
    return sendmsg(channel, &message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

static void receive_descriptors(int channel, int fds[2])
{
    union descriptors_message control = {0};
    struct msghdr message = {.msg_control = &control, .msg_controllen = sizeof control};
    if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) >= 0 &&
        control.header.cmsg_len == CMSG_LEN(2 * sizeof(int)))
        memcpy(fds, control.bytes + CMSG_LEN(0), 2 * sizeof(int));
}

// A lock, a terminal or a pipe of the caller's must be neither held nor usable from here.
static int close_inherited(int kept, struct error *error)
{
    AUTO_CLOSEDIR DIR *list = opendir("/proc/self/fd");
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        uint64_t fd;
        if (number_parse(entry->d_name, INT_MAX, &fd) && fd > STDERR_FILENO && (int)fd != kept &&
            (int)fd != dirfd(list))
            close((int)fd);
    }
    if (!list || dup2(STDERR_FILENO, STDIN_FILENO) < 0)
        return error_sys(error, "cannot close the caller's files");
    return 0;
}

static int write_setting(const char *path, const char *text, struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || file_write_all(fd, text, strlen(text)) < 0)
        return error_sys(error, "cannot write %s", path);
    return 0;
}

static int unshare_as_root(const struct account *user, struct error *error)
{
    if (initgroups(user->name, user->gid) < 0)
        return error_sys(error, "cannot take the groups of %s", user->name);
    if (unshare(NAMESPACES) < 0)
        return error_sys(error, "root may not make namespaces here, as in many containers");
    return 0;
}

static int unshare_as_user(const struct account *user, struct error *error)
{
    AUTO_FREE char *uids = xasprintf("%u %u 1", user->uid, geteuid());
    AUTO_FREE char *gids = xasprintf("%u %u 1", user->gid, getegid());
    if (unshare(CLONE_NEWUSER | NAMESPACES) < 0)
        error_sys(error, "unshare");
    else if (write_setting("/proc/self/setgroups", "deny", error) == 0 &&
             write_setting("/proc/self/uid_map", uids, error) == 0 &&
             write_setting("/proc/self/gid_map", gids, error) == 0)
        return 0;
    return error_prefix(error,
                        "this host does not allow user namespaces, so only root can rehearse");
}

static int run_first_process(const struct task *task, struct mounts *mounts, struct error *error)
{
    const struct seal_spec *spec = task->spec;
    if (spec->hostname && sethostname(spec->hostname, strlen(spec->hostname)) < 0)
        return error_sys(error, "cannot take the host name %s", spec->hostname);
    if (mounts_build(mounts, spec->scratch_size, error) < 0)
        return -1;
    const int questions = network_build(&spec->network, &task->addresses, mounts, error);
    if (questions < 0)
        return -1;
    if (send_descriptors(task->channel, (int[]){mounts->scratch, questions}) < 0)
        return error_sys(error, "cannot hand over the scratch directory");
    return task->body(mounts, task->exchange, error);
}

static int run_keeper(void *context, struct error *error)
{
    struct task *task = context;
    const struct seal_spec *spec = task->spec;
    if (close_inherited(task->channel, error) < 0)
        return -1;
    network_look_up_addresses(&spec->network, &task->addresses);
    struct mounts mounts = {
        .host_root = open("/", O_PATH | O_CLOEXEC),
        .lifeline = task->channel,
        .user = spec->user,
        .has_one_user = geteuid() != 0,
    };
    if (write_setting("/proc/self/oom_score_adj", "1000", error) < 0 ||
        (mounts.has_one_user ? unshare_as_user : unshare_as_root)(&spec->user, error) < 0)
        return -1;
    mounts_follow_parent(&mounts);

    const pid_t first = fork();
    if (first < 0)
        return error_sys(error, "cannot fork");
    if (first == 0) {
        mounts_follow_parent(&mounts);
        _exit(run_first_process(task, &mounts, task->error) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    int status;
    if (waitpid(first, &status, 0) < 0)
        return error_sys(error, "cannot wait for the seal");
    if (WIFSIGNALED(status))
        return error_set(error, "the seal was ended by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return status ? error_set(error, "%s", task->error->text) : 0;
}

static int run_resolver(void *context, struct error *error)
{
    const struct task *task = context;
    if (close_inherited(task->questions, error) < 0)
        return -1;
    resolver_serve(task->questions, &task->spec->network);
}

static int run_task(struct task *task, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_sys(error, "cannot make a socket");
    AUTO_CLOSE int channel = ends[0];
    task->channel = ends[1];
    const int64_t timeout = MIN(MAX(task->spec->deadline - timestamp_monotonic_ms(), 1), INT_MAX);
    const struct child_plan keeper_plan = {
        .name = "the seal", .function = run_keeper, .context = task, .timeout_ms = timeout};
    AUTO_CHILD struct child keeper = CHILD_INIT;
    const int started = child_start(&keeper, &keeper_plan, error);
    cleanup_close(&task->channel);
    if (started < 0)
        return -1;

    int fds[2] = {-1, -1};
    if (poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, (int)timeout) > 0)
        receive_descriptors(channel, fds);
    AUTO_CLOSE int scratch = fds[SCRATCH];
    AUTO_CLOSE int questions = task->questions = fds[QUESTIONS];
    const struct child_plan resolver_plan = {
        .name = "the seal's resolver", .function = run_resolver, .context = task};
    AUTO_CHILD struct child resolver = CHILD_INIT;
    if ((questions >= 0 && child_start(&resolver, &resolver_plan, error) < 0) ||
        child_wait(&keeper, error) < 0)
        return -1;
    return scratch < 0 ? error_set(error, "the seal's scratch directory was lost")
                       : TAKE(scratch, -1);
}

int seal_run(const struct seal_spec *spec, seal_body *body, void *exchange, size_t size,
             struct error *error)
{
    const size_t total = sizeof(struct shared) + size;
    struct shared *shared =
        mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return error_sys(error, "cannot share memory with the seal");
    error_set(&shared->error, "the seal ended before it was done");
    memcpy(shared->exchange, exchange, size);
    struct task task = {
        .spec = spec, .body = body, .exchange = shared->exchange, .error = &shared->error};
    const int scratch = run_task(&task, error);
    memcpy(exchange, shared->exchange, size);
    munmap(shared, total);
    return scratch;
}
