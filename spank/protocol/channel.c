// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char space[CMSG_SPACE(CHANNEL_MOST_FDS * sizeof(int))];
};

int channel_send_fds(int channel, uint32_t type, const void *body, size_t length, const int *fds,
                     size_t fd_count)
{
    const union {
        const void *given;
        void *for_iovec;
    } bytes = {body};
    struct iovec parts[] = {{&type, sizeof type}, {bytes.for_iovec, length}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};
    union control control = {.space = {0}};
    if (fd_count) {
        control.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(fd_count * sizeof *fds),
                                          .cmsg_level = SOL_SOCKET,
                                          .cmsg_type = SCM_RIGHTS};
        memcpy(control.space + CMSG_LEN(0), fds, fd_count * sizeof *fds);
        packet.msg_control = &control;
        packet.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
    }
    ssize_t sent;
    do
        sent = sendmsg(channel, &packet, MSG_NOSIGNAL);
    while (sent < 0 && errno == EINTR);
    return sent < 0 ? -1 : 0;
}

int channel_send(int channel, uint32_t type, const void *body, size_t length)
{
    return channel_send_fds(channel, type, body, length, NULL, 0);
}

int channel_receive(int channel, struct message *message, void *buffer, size_t size)
{
    *message = (struct message){.body = buffer};
    struct iovec parts[] = {{&message->type, sizeof message->type}, {buffer, size}};
    union control control;
    struct msghdr packet = {.msg_iov = parts,
                            .msg_iovlen = 2,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    const ssize_t received = recvmsg(channel, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    // A reset says only that the other end left messages unread; its own are still to come.
    if (received < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNRESET))
        return 0;
    if (received < (ssize_t)sizeof message->type)
        return -1;
    message->length = (size_t)received - sizeof message->type;
    if (CMSG_FIRSTHDR(&packet) && control.header.cmsg_type == SCM_RIGHTS) {
        message->fd_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(message->fds, control.space + CMSG_LEN(0), message->fd_count * sizeof(int));
    }
    return 1;
}
