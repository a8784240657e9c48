// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/session.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/cleanup.h"
#include "lib/timestamp.h"

#define MOST_WORDS 64
#define STALL_SECONDS 2

static char buffer[CHANNEL_MOST_BYTES + 1];

static int spawn_with_channel(pid_t *pid, char **arguments, int channel)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL_FD);
    if (!failure)
        failure = posix_spawn(pid, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int session_open(struct session *session, const char *helper_dir, int count, char **words,
                 struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/crashlog-watch", helper_dir);
    char *arguments[MOST_WORDS + 2] = {path};
    for (int i = 0; i < MIN(count, MOST_WORDS); i++)
        arguments[i + 1] = words[i];

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_sys(error, "cannot make a socket");
    // The higher end goes to the child: dup2 of CHANNEL_FD onto itself would keep close-on-exec.
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    const struct timeval stall = {.tv_sec = STALL_SECONDS};
    setsockopt(ours, SOL_SOCKET, SO_SNDTIMEO, &stall, sizeof stall);

    pid_t pid = 0;
    errno = spawn_with_channel(&pid, arguments, theirs);
    if (errno)
        return error_sys(error, "cannot run %s", path);
    // It forks and exits at once: slurmstepd reaps, and may kill, any child that it finds later.
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    session->channel = TAKE(ours, -1);
    return 0;
}

static void give_up(struct session *session, const char *why)
{
    char line[128];
    snprintf(line, sizeof line, "crashlog-watch %s, so crashes may not be recorded", why);
    session->log(false, line);
    session_close(session);
}

void session_send(struct session *session, uint32_t type, const void *body, size_t length)
{
    if (session->channel >= 0 && channel_send(session->channel, type, body, length) < 0)
        give_up(session, errno == EAGAIN ? "does not answer" : "has exited");
}

void session_send_strings(struct session *session, uint32_t type, char *const *strings)
{
    size_t used = 0;
    for (; strings && *strings; strings++) {
        const size_t size = strlen(*strings) + 1;
        if (size <= CHANNEL_MOST_BYTES - used) {
            memcpy(buffer + used, *strings, size);
            used += size;
        }
    }
    session_send(session, type, buffer, used);
}

// The job's stderr may be a pipe that nobody drains, so each piece must be sure to fit.
static void copy_to_stderr(const char *text, size_t length)
{
    const int64_t deadline = timestamp_monotonic_ms() + STALL_SECONDS * 1000L;
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    while (length && timestamp_monotonic_ms() < deadline) {
        if (poll(&output, 1, STALL_SECONDS * 1000) <= 0)
            continue;
        const ssize_t written =
            output.revents == POLLOUT ? write(output.fd, text, MIN(length, PIPE_BUF)) : -1;
        if (written <= 0)
            return;
        text += written;
        length -= (size_t)written;
    }
}

static void handle(struct session *session, const struct message *message)
{
    buffer[message->length] = '\0';
    if (message->type == MESSAGE_INFO || message->type == MESSAGE_DEBUG)
        session->log(message->type == MESSAGE_DEBUG, buffer);
    else if (message->type == MESSAGE_REPORT)
        copy_to_stderr(buffer, message->length);
    if (message->fd_count) {
        session_release(session);
        memcpy(session->held, message->fds, sizeof session->held);
        session->held_count = message->fd_count;
    }
}

void session_await(struct session *session, uint64_t seconds)
{
    const int64_t deadline = timestamp_monotonic_ms() + (int64_t)seconds * 1000;
    while (session->channel >= 0) {
        struct message message;
        const int received = channel_receive(session->channel, &message, buffer, sizeof buffer - 1);
        const int64_t left = deadline - timestamp_monotonic_ms();
        if (received > 0 && message.type == MESSAGE_DONE)
            return;
        if (received > 0)
            handle(session, &message);
        else if (received < 0 || left <= 0)
            give_up(session, received < 0 ? "has exited" : "does not answer");
        else
            poll(&(struct pollfd){.fd = session->channel, .events = POLLIN}, 1, (int)left);
    }
}

void session_close(struct session *session)
{
    cleanup_close(&session->channel);
}

void session_release(struct session *session)
{
    while (session->held_count)
        close(session->held[--session->held_count]);
}
