// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/controller_port.h"

#include <inttypes.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>

#include "lib/cleanup.h"

enum {
    CONNECT_MS = 3000
};

static enum port_reply try_address(const struct addrinfo *address, struct error *why)
{
    AUTO_CLOSE int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int failure = fd < 0 || connect(fd, address->ai_addr, address->ai_addrlen) < 0 ? errno : 0;
    if (failure == EINPROGRESS) {
        failure = ETIMEDOUT;
        if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, CONNECT_MS) == 1)
            getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    }
    error_set(why, "%s", strerror(failure));
    return !failure ? PORT_ANSWERED : failure == ECONNREFUSED ? PORT_REFUSED : PORT_NONE;
}

// A host may have addresses that cannot be reached from here: one refusal speaks for it.
enum port_reply controller_port_probe(const struct conf *conf,
                                      const struct conf_controller *controller, struct error *why)
{
    const char *host = controller->address ? controller->address : controller->host;
    AUTO_FREE char *service = xasprintf("%" PRIu32, conf->slurmctld_port);
    struct addrinfo *addresses;
    const int failure =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure) {
        error_set(why, "%s", gai_strerror(failure));
        return PORT_NONE;
    }
    enum port_reply reply = PORT_NONE;
    for (const struct addrinfo *a = addresses; a && reply != PORT_ANSWERED; a = a->ai_next) {
        const enum port_reply its = try_address(a, why);
        reply = its == PORT_NONE ? reply : its;
    }
    freeaddrinfo(addresses);
    return reply;
}
