// SPDX-License-Identifier: GPL-2.0-or-later
// What a start lost or changed: the state that slurmctld was given, against the one that it saved.
#pragma once

#include "validator/checks/check.h"
#include "validator/rehearsal/log.h"

struct changes {
    struct check *check; // gets the findings, and the lists of check->rehearsal
    int before;
    int after;
    const struct log *log; // of that start
    // slurmdbd itself was asked, so what slurmctld did for want of a newer cache is left out.
    bool doubts_cache;
    // The seal kept slurmctld from a server, perhaps the one that knows the users.
    bool doubts_users;
};

void changes_compare_jobs(const struct changes *changes);
void changes_compare_cluster(const struct changes *changes);

// Adds to a list of check->rehearsal.
void changes_add(const struct changes *changes, enum rehearsal_item item, uint32_t job_id,
                 const char *name, const char *from, const char *to);

// Whether this line of the log, which may be null, gives a cause that is the rehearsal's own.
bool changes_is_own_doing(const struct changes *changes, const char *line);

// ` slurmctld said: "LINE"`, or "" for a null line. For the caller to free.
char *changes_quote(const char *line);
