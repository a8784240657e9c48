// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/capture/helper.h"

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "lib/number.h"
#include "lib/timestamp.h"
#include "lib/vector.h"
#include "spank/capture/batch.h"
#include "spank/capture/log.h"

#define MOST_COMPLAINTS 5
#define MOST_USER_MEMORY ((rlim_t)4 << 30)
#define EXIT_CANNOT_RUN 127

struct child {
    const char *name;
    pid_t pid;
    int64_t deadline;
    bool is_killed;
    int complaints; // its stderr, or -1
    int slot;
};

static VECTOR(struct child) children;

struct program helper_find(const char *name)
{
    char self[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
    if (!slash)
        return (struct program){name, -1};
    snprintf(slash, sizeof self - (size_t)(slash - self), "/%s", name);
    return (struct program){name, open(self, O_PATH | O_CLOEXEC)};
}

void helper_close_from(int first)
{
    AUTO_CLOSEDIR DIR *directory = opendir("/proc/self/fd");
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        uint64_t fd = 0;
        if (!number_parse(entry->d_name, INT_MAX, &fd) || (int)fd < first ||
            (int)fd == dirfd(directory))
            continue;
        close((int)fd);
    }
}

pid_t helper_fork(const char *name, uint64_t seconds)
{
    const pid_t pid = fork();
    if (pid < 0)
        log_info("cannot start %s: %s", name, strerror(errno));
    else
        setpgid(pid, 0); // on both sides, so that the group exists whichever runs first
    if (pid > 0)
        VECTOR_PUSH(&children,
                    (struct child){.name = name,
                                   .pid = pid,
                                   .deadline = timestamp_monotonic_ms() + (int64_t)seconds * 1000,
                                   .complaints = -1,
                                   .slot = -1});
    return pid;
}

void helper_become(const struct account *account)
{
    // A slurmd that is not root runs only its own user's jobs.
    if ((getuid() == 0 && setgroups(account->group_count, account->groups) < 0) ||
        setgid(account->gid) < 0 || setuid(account->uid) < 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
        _exit(EXIT_CANNOT_RUN);
#ifndef __SANITIZE_ADDRESS__
    // It runs outside the job's cgroup, so it must not be a way to leave processes behind.
    setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_USER_MEMORY, MOST_USER_MEMORY});
#endif
}

// slurmstepd is often exempt from the out-of-memory killer, and its children with it.
static void offer_to_oom_killer(void)
{
    AUTO_CLOSE int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    file_write_all(fd, "1000", 4);
}

static _Noreturn void run(const struct helper_plan *plan, int output, int complaints)
{
    const int sources[] = {plan->input, output, complaints, [BATCH_ANALYSES_FD] = plan->analyses};
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd < (int)ARRAY_SIZE(sources); fd++)
        if (dup2(sources[fd] >= 0 ? sources[fd] : nothing, fd) < 0)
            _exit(EXIT_CANNOT_RUN);
    for (size_t i = 0; i < plan->inherited_count; i++)
        fcntl(plan->inherited[i], F_SETFD, 0);
    fcntl(plan->program->fd, F_SETFD, 0); // an interpreter would need it
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);

    VECTOR(char *) arguments = {0};
    VECTOR_PUSH(&arguments, xstrdup(plan->program->name));
    for (const char *const *argument = plan->arguments; argument && *argument; argument++)
        VECTOR_PUSH(&arguments, xstrdup(*argument));
    VECTOR_PUSH(&arguments, NULL);

    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    offer_to_oom_killer();
    if (plan->account)
        helper_become(plan->account);
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL); // nobody else would keep its time
    fexecve(plan->program->fd, arguments.items, environ);
    dprintf(STDERR_FILENO, "cannot be run: %s\n", strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

// Gives the end to read, which never blocks.
static int open_pipe(int *write_end)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *write_end = ends[1];
    return ends[0];
}

void helper_start(struct helper *helper, const struct helper_plan *plan)
{
    strbuf_free(&helper->output);
    *helper = HELPER_IDLE;
    AUTO_CLOSE int slot = plan->slot;
    AUTO_CLOSE int their_output = -1;
    AUTO_CLOSE int their_complaints = -1;
    AUTO_CLOSE int output = open_pipe(&their_output);
    AUTO_CLOSE int complaints = open_pipe(&their_complaints);
    if (plan->program->fd < 0 || output < 0 || complaints < 0) {
        log_info("cannot start %s: %s", plan->program->name,
                 plan->program->fd < 0 ? "it is not installed" : strerror(errno));
        return;
    }
    const pid_t pid = helper_fork(plan->program->name, plan->seconds);
    if (pid == 0)
        run(plan, their_output, their_complaints);
    if (pid < 0)
        return;
    struct child *child = &children.items[children.count - 1];
    child->complaints = TAKE(complaints, -1);
    child->slot = TAKE(slot, -1);
    *helper = (struct helper){
        .fd = TAKE(output, -1), .deadline = child->deadline, .most_output = plan->most_output};
}

bool helper_collect(struct helper *helper)
{
    while (helper->fd >= 0) {
        char bytes[PIPE_BUF];
        const size_t room = helper->most_output - helper->output.length;
        const ssize_t length = read(helper->fd, bytes, sizeof bytes);
        if (length < 0 && errno == EAGAIN && timestamp_monotonic_ms() < helper->deadline)
            return false;
        if (length > 0)
            strbuf_append(&helper->output, bytes, MIN((size_t)length, room));
        if (length <= 0 || (size_t)length > room)
            cleanup_close(&helper->fd);
    }
    return true;
}

static void log_ending(const struct child *child, int status)
{
    char text[2048] = "";
    char *rest =
        child->complaints >= 0 && read(child->complaints, text, sizeof text - 1) > 0 ? text : NULL;
    for (int i = 0; i < MOST_COMPLAINTS && rest && *rest; i++) {
        const char *line = strsep(&rest, "\n");
        if (strncmp(line, child->name, strlen(child->name)) == 0)
            log_info("%s", line);
        else
            log_info("%s: %s", child->name, line);
    }
    if (WIFSIGNALED(status) && !child->is_killed)
        log_info("%s ended by signal %d", child->name, WTERMSIG(status));
}

static bool has_gone(struct child *child)
{
    int status = 0;
    if (waitpid(child->pid, &status, WNOHANG) != 0) {
        log_ending(child, status);
        cleanup_close(&child->complaints);
        cleanup_close(&child->slot);
        return true;
    }
    if (!child->is_killed && timestamp_monotonic_ms() >= child->deadline) {
        log_info("%s ran out of time and was killed", child->name);
        kill(-child->pid, SIGKILL);
        kill(child->pid, SIGKILL);
        child->is_killed = true;
    }
    return false;
}

size_t helper_reap(void)
{
    for (size_t i = children.count; i-- > 0;)
        if (has_gone(&children.items[i]))
            children.items[i] = children.items[--children.count];
    return children.count;
}
