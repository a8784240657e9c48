// SPDX-License-Identifier: GPL-2.0-or-later
// The caps on what crashes may use up, for a step, a user and the node. The steps of a node share
// their counts through files in run_dir, which need no cleaning up after a process that is killed.
#pragma once

#include <sys/types.h>

#include "spank/protocol/options.h"

struct usage {
    uint64_t records, bytes, syslog_lines;
    uint64_t tallies; // records that only say how many crashes there were
};

struct quota {
    const struct capture_options *options;
    uid_t uid;
    bool is_for_notes; // failures and stacks have caps of their own, of the same size
    struct usage step;
};

// Grants as much of `wanted` as every cap allows, and charges it. Bytes are always charged in full:
// they are known only afterwards, and bar later records.
struct usage quota_take(struct quota *quota, struct usage wanted, int64_t now_seconds);

// Asks for a record and a line in syslog for one crash, whose fingerprint has this `site`. Part of
// each cap is kept for crashes that `matter` to their step, and a last part for the first few
// crashes that the user has at any site.
struct usage quota_take_record(struct quota *quota, uint64_t site, bool matters,
                               int64_t now_seconds);

// A descriptor that holds one of the user's and one of the node's helper slots until it is closed,
// or -1 if there is none free.
int quota_take_helper_slot(const struct quota *quota);

// The same for a slot of which the node has only one.
int quota_take_sole_slot(const struct capture_options *options, const char *name);

// Opens a file in run_dir, creating both if need be.
int quota_open_shared(const struct capture_options *options, const char *name);
