// SPDX-License-Identifier: GPL-2.0-or-later
// Decides the calls by which a program inside the seal could reach the host.
#pragma once

#include "validator/rehearsal/seal/call.h"

struct gateway {
    int host_root;
    const char *auth_socket; // munged's, if it is not the usual one; or null
};

// An open() for writing outside the scratch directory fails exactly as it would on the host. If it
// would succeed there, it opens an empty stand-in. False if the thread must not go on.
bool gateway_open(const struct gateway *gateway, struct call *call);

enum gateway_connection {
    GATEWAY_HARMLESS, // to a service that only answers questions, or to no service at all
    GATEWAY_CUT_OFF,  // it will fail, as it might not have on the host
    GATEWAY_BROKEN,   // the thread must not go on
};

// Of the host's sockets, only those that give credentials and look up names can be reached.
enum gateway_connection gateway_connect(const struct gateway *gateway, const struct call *call);
