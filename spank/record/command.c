// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/wait.h>

#include "lib/timestamp.h"

static pid_t spawn(const char *const *argv, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t pid;
    const int failure = posix_spawnp(&pid, argv[0], &actions, NULL, command_argv(argv), environ);
    posix_spawn_file_actions_destroy(&actions);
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
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    AUTO_CLOSE int reading = ends[0];
    const pid_t pid = spawn(argv, ends[1]);
    close(ends[1]);
    if (pid < 0)
        return -1;
    if (!read_to_end(reading, timeout_ms, output))
        kill(pid, SIGKILL);
    int status;
    return waitpid(pid, &status, 0) == pid && status == 0 ? 0 : -1;
}
