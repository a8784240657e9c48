// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/timestamp.h"

enum {
    // A child's end cannot be polled for before Linux 5.3, so we look at growing intervals.
    SHORTEST_PAUSE_NS = 50 * 1000,
    LONGEST_PAUSE_NS = 20 * 1000 * 1000,
    DYING_MS = 200,           // how long a killed child is given to go
    PIPE_BYTES = 1024 * 1024, // the most that a pipe holds, with pages of 64 KiB
    READ_BYTES = 64 * 1024,
};

// Shared with the child. An exit status would not do: a library that gives up has one too.
struct child_answer {
    bool is_given;
    int result;
    struct error error;
    char context[];
};

static size_t answer_size(const struct child *child)
{
    return sizeof *child->answer + child->plan.context_size;
}

// Sets *theirs to what is to be the child's stream, or leaves it at -1 if that is inherited.
static int open_stream(struct child_stream *stream, enum child_route route, int *theirs)
{
    if (route == CHILD_INHERIT)
        return 0;
    if (route == CHILD_DISCARD)
        return *theirs = open("/dev/null", O_WRONLY | O_CLOEXEC);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    stream->fd = ends[0];
    *theirs = ends[1];
    return 0;
}

static int move_descriptor(int from, int to)
{
    if (from == to) // we were started with that stream closed
        return fcntl(to, F_SETFD, 0);
    return from < 0 ? 0 : dup2(from, to) < 0 ? -1 : close(from);
}

static int perform(const struct child_plan *plan, int out, int err, struct error *error)
{
    if (move_descriptor(out, STDOUT_FILENO) < 0 || move_descriptor(err, STDERR_FILENO) < 0 ||
        (plan->argv && move_descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0))
        return error_sys(error, "cannot start %s", plan->name);
    const int result = plan->function ? plan->function(plan->context, error) : 0;
    fflush(NULL);
    if (result < 0 || !plan->argv)
        return result;
    execvp(plan->argv[0], child_argv(plan->argv));
    return error_sys(error, "cannot run %s", plan->argv[0]);
}

static _Noreturn void be_child(struct child *child, pid_t parent, int out, int err)
{
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL); // nobody else would keep its time
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    cleanup_close(&child->out.fd);
    cleanup_close(&child->err.fd);
    struct child_answer *answer = child->answer;
    answer->result = perform(&child->plan, out, err, &answer->error);
    if (child->plan.context_size)
        memcpy(answer->context, child->plan.context, child->plan.context_size);
    answer->is_given = true;
    _exit(EXIT_SUCCESS);
}

int child_start(struct child *child, const struct child_plan *plan, struct error *error)
{
    *child = CHILD_INIT;
    child->plan = *plan;
    child->plan.name = plan->name ? plan->name : plan->argv[0];
    child->out.most = child->err.most = plan->most_output ? plan->most_output : SIZE_MAX;
    child->deadline =
        plan->timeout_ms > 0 ? timestamp_monotonic_ms() + plan->timeout_ms : INT64_MAX;
    void *shared =
        mmap(NULL, answer_size(child), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child->answer = shared == MAP_FAILED ? NULL : shared;

    AUTO_CLOSE int out = -1;
    AUTO_CLOSE int err = -1;
    const pid_t parent = getpid();
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); // an inherited SIG_IGN would discard the child's status
    if (!child->answer || open_stream(&child->out, plan->out, &out) < 0 ||
        open_stream(&child->err, plan->err, &err) < 0 || (child->pid = fork()) < 0)
        return error_sys(error, "cannot start %s", child->plan.name);
    setpgid(child->pid, 0); // on both sides, so that the group exists whichever runs first
    if (child->pid == 0)
        be_child(child, parent, out, err);
    return 0;
}

bool child_stream_read(struct child_stream *stream)
{
    if (stream->fd < 0 || poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, 0) <= 0)
        return false;
    char bytes[READ_BYTES];
    const size_t room = stream->most - stream->text.length;
    const ssize_t length = read(stream->fd, bytes, sizeof bytes);
    if (length > 0)
        strbuf_append(&stream->text, bytes, MIN((size_t)length, room));
    if (length <= 0 || (size_t)length > room)
        cleanup_close(&stream->fd);
    return true;
}

// A process that left the child's group may still hold the pipe, and write without end.
static void finish_stream(struct child_stream *stream)
{
    for (int i = 0; i <= PIPE_BYTES / READ_BYTES && child_stream_read(stream); i++)
        continue;
    cleanup_close(&stream->fd);
}

static void kill_group(const struct child *child)
{
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
}

bool child_poll(struct child *child)
{
    if (child->is_gone)
        return true;
    child_stream_read(&child->out);
    child_stream_read(&child->err);
    // It is reaped only after the kill: until then its id cannot become another group's.
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0) {
        child->wait_status = W_EXITCODE(EXIT_FAILURE, 0); // somebody else has reaped it
        child->is_gone = true;
    } else if (info.si_pid) {
        kill_group(child);
        waitpid(child->pid, &child->wait_status, 0);
        child->is_gone = true;
    } else if (!child->is_late && timestamp_monotonic_ms() >= child->deadline) {
        kill_group(child);
        child->is_late = true;
    }
    if (child->is_gone) {
        finish_stream(&child->out);
        finish_stream(&child->err);
    }
    return child->is_gone;
}

static void await_end(struct child *child)
{
    long pause_ns = SHORTEST_PAUSE_NS;
    while (!child_poll(child) &&
           !(child->is_late && timestamp_monotonic_ms() - DYING_MS >= child->deadline)) {
        struct pollfd streams[] = {{.fd = child->out.fd, .events = POLLIN},
                                   {.fd = child->err.fd, .events = POLLIN}};
        const bool has_news =
            ppoll(streams, ARRAY_SIZE(streams), &(struct timespec){.tv_nsec = pause_ns}, NULL) > 0;
        pause_ns = has_news ? SHORTEST_PAUSE_NS : MIN(pause_ns + pause_ns / 2, LONGEST_PAUSE_NS);
    }
}

static int take_answer(const struct child *child, struct error *error)
{
    const struct child_answer *answer = child->answer;
    if (answer->result < 0 && error) {
        *error = answer->error;
        error->text[sizeof error->text - 1] = '\0';
    }
    if (answer->result >= 0 && child->plan.context_size)
        memcpy(child->plan.context, answer->context, child->plan.context_size);
    return MAX(answer->result, -1);
}

int child_wait(struct child *child, struct error *error)
{
    await_end(child);
    const char *name = child->plan.name;
    const int status = child->wait_status;
    if (child->is_late) {
        error_set(error, "%s did not finish within %s", name,
                  timestamp_duration((child->plan.timeout_ms + 999) / 1000).text);
        if (error)
            error->errnum = ETIMEDOUT;
        return -1;
    }
    if (WIFSIGNALED(status))
        return error_set(error, "%s was ended by signal %d (%s)", name, WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    if (child->answer->is_given)
        return take_answer(child, error);
    return child->plan.argv ? WEXITSTATUS(status)
                            : error_set(error, "%s ended before it was done", name);
}

int child_run(struct child *child, const struct child_plan *plan, struct error *error)
{
    return child_start(child, plan, error) < 0 ? -1 : child_wait(child, error);
}

void child_free(struct child *child)
{
    if (child->pid > 0 && !child->is_gone) {
        child->deadline = MIN(child->deadline, timestamp_monotonic_ms());
        await_end(child);
    }
    if (child->answer)
        munmap(child->answer, answer_size(child));
    cleanup_close(&child->out.fd);
    cleanup_close(&child->err.fd);
    strbuf_free(&child->out.text);
    strbuf_free(&child->err.text);
    *child = CHILD_INIT;
}

int child_run_program(const char *const *argv, int64_t timeout_ms, struct strbuf *output)
{
    AUTO_CHILD struct child child = CHILD_INIT;
    const int status = child_run(
        &child, &(struct child_plan){.argv = argv, .out = CHILD_CAPTURE, .timeout_ms = timeout_ms},
        NULL);
    if (output)
        strbuf_append(output, strbuf_text(&child.out.text), child.out.text.length);
    return status == 0 ? 0 : -1;
}
