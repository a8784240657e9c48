// SPDX-License-Identifier: GPL-2.0-or-later
// Records sorted into runs. A job that is requeued runs again, and an id that is reused names
// another job altogether; the records of one run belong together, and no others do.
#pragma once

#include "spank/cli/options.h"

struct run {
    const struct record *records; // earliest first; never empty
    size_t count;
    int64_t job_began_us; // the job's first crash, in any of its runs
    bool superseded;      // a later job has had this id
};

struct runs {
    VECTOR(struct record) records;
    VECTOR(struct run) list; // by cluster and id, then oldest first
    bool own_only;           // other users' records could not be seen
};

#define AUTO_RUNS AUTO(runs_free)

// Reads the records that match. Leaves out superseded runs, with a note on stderr, unless the
// options ask for duplicates or give a start time. Fails as source_read() does.
int runs_load(struct runs *runs, const struct options *options, struct error *error);

void runs_free(struct runs *runs);
