// SPDX-License-Identifier: GPL-2.0-or-later
// Asks the kernel a question as another user. Owners and modes alone do not give the answer where
// there are ACLs, or where NFS squashes root.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "lib/error.h"

struct account {
    const char *name;
    uid_t uid;
    gid_t gid;
};

// Finds a user by name or number. `name` must outlive the account.
int account_find(const char *name, struct account *account, struct error *error);

// Whether the caller is that user, or root.
bool account_is_within_reach(const struct account *account);

// Reads its question from `exchange` and writes its answer there. The answer may hold no pointer.
typedef void account_probe(void *exchange);

// Runs the probe in a child process: as the user if the caller is root, and else as the caller.
// `size` is that of *exchange. If the time runs out it fails with errnum ETIMEDOUT; -1 is no limit.
int account_run(const struct account *account, account_probe *probe, void *exchange, size_t size,
                int timeout_ms, struct error *error);
