// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/strbuf.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "lib/user.h"
#include "validator/checks/run/run.h"

enum {
    FAILURE_REPORT_SECONDS = 5,
    OUT = 0,
    ERR = 1,
};

struct task {
    const struct subject_request *request; // null to report `failure` instead
    const struct error *failure;
    supervisor_reporter *report;
    const void *context;
    unsigned timeout;
};

struct child {
    pid_t pid;
    int *result; // shared: an exit status could as well be that of a library that gave up
    struct pollfd pipes[2];
    struct strbuf output[2];
};

static bool root_is_squashed(const struct subject *subject)
{
    if (geteuid() != 0 || !subject->is_live)
        return false;
    AUTO_FREE char *path = xasprintf("%s/%s", subject->path, kind_job_state.name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd < 0 && errno == EACCES;
}

// cron and some units run as root, whom NFS may refuse, and nobody is there to try again.
static void retry_as_slurm_user(struct check *check, struct subject *subject,
                                const struct subject_request *request)
{
    uid_t uid;
    if (user_parse(subject->conf->slurm_user, &uid, NULL) < 0 || setresuid(uid, uid, 0) < 0)
        return;
    check_free(check);
    subject_close(subject);
    check_open_and_run(check, subject, request);
    if (setresuid(0, 0, 0) < 0)
        term_complain("cannot become root again: %s", strerror(errno));
}

static int perform(const struct task *task)
{
    AUTO(subject_close) struct subject subject = SUBJECT_INIT;
    AUTO(check_free) struct check check = {.subject = &subject};
    if (task->request)
        check_open_and_run(&check, &subject, task->request);
    else
        check_report_failure(&check, NULL, task->failure);
    if (root_is_squashed(&subject))
        retry_as_slurm_user(&check, &subject, task->request);
    return task->report(&check, task->context);
}

static int child_start(struct child *child, const struct task *task, struct error *error)
{
    void *shared =
        mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        error_sys(error, "cannot start the check");
        return -1;
    }
    child->result = shared;
    *child->result = -1;

    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    const bool has_pipes = pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0;
    child->pipes[OUT] = (struct pollfd){.fd = out[0], .events = POLLIN};
    child->pipes[ERR] = (struct pollfd){.fd = err[0], .events = POLLIN};
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); // an inherited SIG_IGN would discard the child's status
    child->pid = has_pipes ? fork() : -1;
    if (child->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (dup2(out[1], STDOUT_FILENO) >= 0 && dup2(err[1], STDERR_FILENO) >= 0)
            *child->result = perform(task);
        exit(EXIT_SUCCESS);
    }
    cleanup_close(&out[1]);
    cleanup_close(&err[1]);
    return child->pid < 0 ? error_sys(error, "cannot start the check") : 0;
}

static void child_free(struct child *child)
{
    if (child->result)
        munmap(child->result, sizeof(int));
    for (int i = OUT; i <= ERR; i++) {
        cleanup_close(&child->pipes[i].fd);
        strbuf_free(&child->output[i]);
    }
}

static void read_some(struct pollfd *pipe, struct strbuf *output)
{
    char bytes[1 << 16];
    const ssize_t count = read(pipe->fd, bytes, sizeof bytes);
    if (count > 0)
        strbuf_append(output, bytes, (size_t)count);
    else if (count == 0 || errno != EINTR)
        cleanup_close(&pipe->fd);
}

// Gathers the child's output until it ends. False if it has not by the deadline.
static bool child_wait(struct child *child, int64_t deadline, int *status)
{
    for (int64_t left; (left = deadline - timestamp_monotonic_ms()) > 0;) {
        if (child->pipes[OUT].fd < 0 && child->pipes[ERR].fd < 0) {
            // It is exiting, but closing a file can hang too.
            if (waitpid(child->pid, status, WNOHANG) == child->pid)
                return true;
            timestamp_sleep_ms(2);
        } else if (poll(child->pipes, ARRAY_SIZE(child->pipes), (int)left) > 0) {
            for (int i = OUT; i <= ERR; i++)
                if (child->pipes[i].revents)
                    read_some(&child->pipes[i], &child->output[i]);
        }
    }
    return false;
}

static void relay(FILE *stream, const struct strbuf *output)
{
    fwrite(strbuf_text(output), 1, output->length, stream);
    fflush(stream);
}

static int supervise(const struct task *task, struct error *error)
{
    const int64_t deadline = timestamp_monotonic_ms() + task->timeout * INT64_C(1000);
    AUTO(child_free) struct child child = {.pipes = {{.fd = -1}, {.fd = -1}}};
    if (child_start(&child, task, error) < 0)
        return -1;
    int status;
    if (!child_wait(&child, deadline, &status)) {
        kill(child.pid, SIGKILL);
        return error_set(error, "The check gave up after %u second%s: a file system may be hung",
                         task->timeout, text_plural(task->timeout));
    }
    const bool has_finished = status == 0 && *child.result >= 0;
    if (has_finished)
        relay(stdout, &child.output[OUT]);
    relay(stderr, &child.output[ERR]);
    if (WIFSIGNALED(status))
        return error_set(error, "The check was ended by signal %d (%s)", WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return has_finished ? *child.result : error_set(error, "The check ended before it was done");
}

int supervisor_report_failure(const struct error *why, supervisor_reporter *report,
                              const void *context)
{
    struct error error;
    const int status =
        supervise(&(struct task){NULL, why, report, context, FAILURE_REPORT_SECONDS}, &error);
    if (status < 0)
        term_complain("%s", why->text);
    return status;
}

int supervisor_check(const struct subject_request *request, unsigned timeout,
                     supervisor_reporter *report, const void *context)
{
    struct error error = {0};
    const int status = supervise(&(struct task){request, NULL, report, context, timeout}, &error);
    return status < 0 ? supervisor_report_failure(&error, report, context) : status;
}
