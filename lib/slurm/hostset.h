// SPDX-License-Identifier: GPL-2.0-or-later
// The distinct hosts of a host list, for look-up by name.
#pragma once

#include "lib/slurm/hostlist.h"

// All zeroes is an empty set.
struct hostset {
    size_t count;
    size_t mentions; // with repeats
    const char **hosts;
    struct strbuf names;
};

// Fills an empty set. On a malformed list it fails, and the set stays empty.
int hostset_parse(struct hostset *set, const char *list, struct error *error);

bool hostset_has(const struct hostset *set, const char *host);

void hostset_free(struct hostset *set);
