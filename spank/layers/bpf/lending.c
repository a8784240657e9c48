// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/layers/bpf/lending.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "lib/hash.h"
#include "spank/layers/bpf/probes-version.h"

#define ANSWER_MS 5000

static struct sockaddr_un address_of(const struct step_state *state)
{
    const struct event_step *step = &state->description.step;
    AUTO_FREE char *node = xasprintf("%s %s", step->cluster, step->node);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/maps-%08x-%016" PRIx64 "-%u",
                 state->options.run_dir, PROBES_VERSION, hash_text(node),
                 step->job_id) >= (int)sizeof address.sun_path)
        return (struct sockaddr_un){.sun_family = AF_UNSPEC};
    return address;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

// The maps hold the stacks of every user's crashes.
static bool is_root_at_other_end(int connection)
{
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == 0;
}

struct lender lending_begin(const struct step_state *state)
{
    const struct sockaddr_un address = address_of(state);
    AUTO_CLOSE int listener = new_socket();
    unlink(address.sun_path); // of a watcher that was killed
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return (struct lender){.listener = -1};
    return (struct lender){TAKE(listener, -1), xstrdup(address.sun_path)};
}

void lending_serve(const struct lender *lender, const struct probes *probes)
{
    while (lender->listener >= 0) {
        AUTO_CLOSE int connection =
            accept4(lender->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (connection < 0)
            return;
        if (is_root_at_other_end(connection))
            channel_send_fds(connection, MESSAGE_HOLD, NULL, 0, probes->fds, PROBE_MAP_COUNT);
    }
}

void lending_end(struct lender *lender)
{
    if (lender->path)
        unlink(lender->path);
    free(TAKE(lender->path, NULL));
    cleanup_close(&lender->listener);
}

int lending_borrow(struct probes *probes, const struct step_state *state, struct error *error)
{
    const struct sockaddr_un address = address_of(state);
    AUTO_CLOSE int connection = new_socket();
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) < 0 ||
        !is_root_at_other_end(connection))
        return error_sys(error, "the step is in the job's own namespaces, and no watcher of the "
                                "extern step lends it the BPF programs");
    poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, ANSWER_MS);
    struct message message = {0};
    if (channel_receive(connection, &message, &(char){0}, 1) <= 0 ||
        message.fd_count != PROBE_MAP_COUNT)
        return error_set(error, "the watcher of the extern step does not answer");
    memcpy(probes->fds, message.fds, PROBE_MAP_COUNT * sizeof *probes->fds);
    probes->count = PROBE_MAP_COUNT;
    return 0;
}
