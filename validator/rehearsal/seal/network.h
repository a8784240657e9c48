// SPDX-License-Identifier: GPL-2.0-or-later
// The seal's network: a loopback interface and nothing else, on which host names still resolve.
#pragma once

#include <netinet/in.h>

#include "validator/rehearsal/seal/mounts.h"

enum {
    NETWORK_OWN_NAMES = 3,
    NETWORK_MOST_ADDRESSES = 16,
};

struct network_spec {
    // Names or addresses that lead to the seal itself. Any may be null.
    const char *own_names[NETWORK_OWN_NAMES];
    // Every name resolves, without a look-up. Otherwise a name resolves as it does on the host.
    bool invents_addresses;
};

struct network_addresses {
    size_t count;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } items[NETWORK_MOST_ADDRESSES];
};

// Outside the seal: finds the addresses of spec->own_names.
void network_look_up_addresses(const struct network_spec *spec, struct network_addresses *found);

// Inside it: returns the socket at which questions about names arrive, for resolver_serve(), or -1.
int network_build(const struct network_spec *spec, const struct network_addresses *addresses,
                  struct mounts *mounts, struct error *error);
