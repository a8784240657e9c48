// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "lib/timestamp.h"

pid_t command_start(char *const *argv, int stream, int *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    AUTO_CLOSE int reading = ends[0];
    AUTO_CLOSE int writing = ends[1];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, writing, stream);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions,
                                     stream == STDOUT_FILENO ? STDERR_FILENO : STDOUT_FILENO,
                                     "/dev/null", O_WRONLY, 0);
    pid_t pid;
    const int failure = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    *output = failure ? -1 : TAKE(reading, -1);
    return failure ? -1 : pid;
}

static bool read_to_end(int fd, int timeout_ms, struct strbuf *output)
{
    const int64_t deadline = timestamp_monotonic_ms() + timeout_ms;
    for (int64_t left; (left = deadline - timestamp_monotonic_ms()) > 0;) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)left) <= 0)
            continue;
        char bytes[4096];
        const ssize_t count = read(fd, bytes, sizeof bytes);
        if (count <= 0)
            return count == 0;
        if (output)
            strbuf_append(output, bytes, (size_t)count);
    }
    return false;
}

int command_run(const char *const *argv, int timeout_ms, struct strbuf *output)
{
    return command_run_hearing(argv, STDOUT_FILENO, timeout_ms, output);
}

int command_run_hearing(const char *const *argv, int stream, int timeout_ms, struct strbuf *output)
{
    AUTO_CLOSE int reading = -1;
    const pid_t pid = command_start(command_argv(argv), stream, &reading);
    if (pid < 0)
        return -1;
    if (!read_to_end(reading, timeout_ms, output))
        kill(pid, SIGKILL);
    int status;
    return waitpid(pid, &status, 0) == pid && status == 0 ? 0 : -1;
}

bool command_wait(pid_t child, int64_t timeout_ms, int *status)
{
    sigset_t wanted;
    sigset_t before;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigprocmask(SIG_BLOCK, &wanted, &before);
    const int64_t deadline = timestamp_monotonic_ms() + timeout_ms;
    pid_t reaped;
    for (int64_t left; (reaped = waitpid(child, status, WNOHANG)) == 0 &&
                       (left = deadline - timestamp_monotonic_ms()) > 0;)
        sigtimedwait(&wanted, NULL, &(struct timespec){left / 1000, left % 1000 * 1000000});
    sigprocmask(SIG_SETMASK, &before, NULL);
    return reaped == child;
}

int command_call(int (*function)(const void *context, struct error *error), const void *context,
                 int timeout_ms, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_sys(error, "cannot make a pipe");
    AUTO_CLOSE int reading = ends[0];
    AUTO_CLOSE int writing = ends[1];
    const pid_t child = fork();
    if (child < 0)
        return error_sys(error, "cannot fork");
    if (child == 0) {
        // Whoever reads the command's output must not wait for a child that is stuck.
        const int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
        dup2(nothing, STDOUT_FILENO);
        dup2(nothing, STDERR_FILENO);
        const bool failed = function(context, error) < 0;
        if (failed)
            file_write_all(writing, error->text, strlen(error->text));
        _exit(failed);
    }
    cleanup_close(&writing);
    AUTO_STRBUF struct strbuf complaint = {0};
    int status;
    if (!read_to_end(reading, timeout_ms, &complaint)) {
        kill(child, SIGKILL);
        return error_set(error, "the check hung for %d s", timeout_ms / 1000);
    }
    if (waitpid(child, &status, 0) == child && status == 0)
        return 0;
    return error_set(error, "%s", complaint.length ? complaint.data : "the check died");
}
