// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "lib/timestamp.h"

pid_t command_start(char *const *argv, int *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    AUTO_CLOSE int reading = ends[0];
    AUTO_CLOSE int writing = ends[1];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, writing, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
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
    AUTO_CLOSE int reading = -1;
    const pid_t pid = command_start(command_argv(argv), &reading);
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
