// SPDX-License-Identifier: GPL-2.0-or-later
// Crashes counted by bug and by node.
#pragma once

#include "spank/cli/options.h"
#include "spank/cli/query/keymap.h"
#include "spank/cli/query/number-set.h"

// The crashes that share a signature.
struct bug {
    struct record example; // the earliest, in full
    int64_t crashes;
    int64_t jobs;
    int64_t users;
    struct record_strings nodes;
    int64_t last_us;
    int64_t last_job_id;
    int64_t core_bytes;        // on disk now
    int64_t remote_core_bytes; // written to other nodes' own disks, where they cannot be checked
};

struct node_tally {
    char *name;
    int64_t crashes;
    // These leave out crashes that no node can be blamed for.
    int64_t users;
    int64_t jobs;
    int64_t weight; // the jobs, counting only a few of each user's
};

struct tally {
    bool only_counts_bugs; // for metrics, which need no more of them
    size_t bug_count;
    VECTOR(struct bug) bugs; // the most jobs first
    VECTOR(struct node_tally) nodes;
    VECTOR(struct node_tally) suspects; // the worst first; the names belong to `nodes`
    int64_t crashes;
    int64_t crashes_by_cause[CAUSE_COUNT];
    int64_t jobs;
    int64_t core_bytes;
    int64_t remote_core_bytes;
    size_t skipped;
    struct keymap places; // of the bugs and the nodes
    struct number_set seen;
};

// Counts the records that the options choose. Free the tally even if this fails.
int tally_read(struct tally *tally, const struct options *options, struct error *error);
void tally_free(struct tally *tally);

// One sentence, for the caller to free.
char *tally_describe_suspect(const struct node_tally *node);
