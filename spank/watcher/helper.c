// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/helper.h"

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
#include "spank/protocol/batch.h"
#include "spank/protocol/channel.h"
#include "spank/watcher/log.h"

#define MOST_LOGGED_LINES 5
#define MOST_USER_MEMORY ((rlim_t)4 << 30)
#define MOST_CALL_OUTPUT ((size_t)512 << 20)
#define EXIT_CANNOT_RUN 127

// A child that has not really gone yet, whether or not anyone still waits for its output.
struct tracked_child {
    struct child child;
    int messages; // its stderr, or -1; read only at its end, so that it cannot keep us busy
    int slot;
};

static VECTOR(struct tracked_child) children;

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

// Takes over `slot`. Returns null on failure, and else a pointer that is good until the next call.
static struct child *start_tracked(const struct child_plan *plan, int slot)
{
    struct tracked_child tracked = {.slot = slot};
    struct error error;
    if (child_start(&tracked.child, plan, &error) < 0) {
        log_info("%s", error.text);
        child_free(&tracked.child);
        cleanup_close(&slot);
        return NULL;
    }
    tracked.messages = TAKE(tracked.child.err.fd, -1);
    if (tracked.messages >= 0)
        fcntl(tracked.messages, F_SETFL, O_NONBLOCK);
    VECTOR_PUSH(&children, tracked);
    return &children.items[children.count - 1].child;
}

static void take_output(struct helper *helper, struct child *child, size_t most)
{
    strbuf_free(&helper->output.text);
    *helper = child
                  ? (struct helper){{.fd = TAKE(child->out.fd, -1), .most = most}, child->deadline}
                  : HELPER_IDLE;
}

void helper_call(struct helper *helper, const char *name,
                 int (*function)(void *context, struct error *error), void *context,
                 uint64_t seconds)
{
    struct child *child =
        start_tracked(&(struct child_plan){.name = name,
                                           .function = function,
                                           .context = context,
                                           .out = helper ? CHILD_CAPTURE : CHILD_DISCARD,
                                           .timeout_ms = MAX((int64_t)seconds * 1000, 1)},
                      -1);
    if (helper)
        take_output(helper, child, MOST_CALL_OUTPUT);
}

void helper_leave_watcher(void)
{
    helper_close_from(CHANNEL_FD);
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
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

static int run(void *context, struct error *error)
{
    (void)error;
    const struct helper_plan *plan = context;
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (dup2(plan->input >= 0 ? plan->input : nothing, STDIN_FILENO) < 0 ||
        dup2(plan->analyses >= 0 ? plan->analyses : nothing, BATCH_ANALYSES_FD) < 0 ||
        fcntl(BATCH_ANALYSES_FD, F_SETFD, 0) < 0)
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
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL); // the change of user has cleared it
    fexecve(plan->program->fd, arguments.items, environ);
    dprintf(STDERR_FILENO, "cannot be run: %s\n", strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

void helper_start(struct helper *helper, const struct helper_plan *plan)
{
    strbuf_free(&helper->output.text);
    *helper = HELPER_IDLE;
    struct helper_plan context = *plan;
    if (plan->program->fd < 0) {
        log_info("cannot start %s: it is not installed", plan->program->name);
        cleanup_close(&context.slot);
        return;
    }
    struct child *child =
        start_tracked(&(struct child_plan){.name = plan->program->name,
                                           .function = run,
                                           .context = &context,
                                           .out = CHILD_CAPTURE,
                                           .err = CHILD_CAPTURE,
                                           .timeout_ms = MAX((int64_t)plan->seconds * 1000, 1)},
                      plan->slot);
    take_output(helper, child, plan->most_output);
}

bool helper_collect(struct helper *helper)
{
    while (child_stream_read(&helper->output))
        continue;
    if (timestamp_monotonic_ms() >= helper->deadline)
        cleanup_close(&helper->output.fd);
    return helper->output.fd < 0;
}

static void log_ending(const struct tracked_child *tracked)
{
    const struct child *child = &tracked->child;
    const char *name = child->plan.name;
    char text[2048] = "";
    char *rest =
        tracked->messages >= 0 && read(tracked->messages, text, sizeof text - 1) > 0 ? text : NULL;
    for (int i = 0; i < MOST_LOGGED_LINES && rest && *rest; i++) {
        const char *line = strsep(&rest, "\n");
        if (strncmp(line, name, strlen(name)) == 0)
            log_info("%s", line);
        else
            log_info("%s: %s", name, line);
    }
    if (WIFSIGNALED(child->wait_status) && !child->is_late)
        log_info("%s ended by signal %d", name, WTERMSIG(child->wait_status));
}

static bool has_gone(struct tracked_child *tracked)
{
    struct child *child = &tracked->child;
    const bool was_late = child->is_late;
    if (!child_poll(child)) {
        if (child->is_late && !was_late)
            log_info("%s ran out of time and was killed", child->plan.name);
        return false;
    }
    log_ending(tracked);
    cleanup_close(&tracked->messages);
    cleanup_close(&tracked->slot);
    child_free(child);
    return true;
}

size_t helper_reap(void)
{
    for (size_t i = children.count; i-- > 0;)
        if (has_gone(&children.items[i]))
            children.items[i] = children.items[--children.count];
    return children.count;
}
