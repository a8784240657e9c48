// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a function as the first process of new network, mount, pid, IPC and UTS namespaces, from
// where it can start programs that cannot change the host. All of it lives in memory, and ends with
// the caller, however that ends. Nothing in this folder knows Slurm.
#pragma once

#include <stdint.h>

#include "validator/rehearsal/seal/mounts.h"
#include "validator/rehearsal/seal/network.h"

struct seal_spec {
    struct account user;  // a caller other than root appears inside as this user
    const char *hostname; // null for the host's
    struct network_spec network;
    uint64_t scratch_size;
    int64_t deadline; // on timestamp_monotonic_ms()'s clock
};

// Reads its task from `exchange` and writes its result there. The result may hold no new pointer.
typedef int seal_body(struct mounts *mounts, void *exchange, struct error *error);

// `size` is that of *exchange. Returns a descriptor of the scratch directory as the body left it,
// whose memory is freed when that is closed. Returns -1 if the body fails, or if any part of the
// seal cannot be made: then the body is not run.
int seal_run(const struct seal_spec *spec, seal_body *body, void *exchange, size_t size,
             struct error *error);
