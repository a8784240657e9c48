// SPDX-License-Identifier: GPL-2.0-or-later
// Slurm's host lists: "cn[01-04,9],rack[1-2]n[1-8] login1".
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/error.h"
#include "lib/strbuf.h"

// A list that names more hosts, or a longer name, is refused.
enum {
    HOSTLIST_MAX_HOSTS = 1 << 20,
    HOSTLIST_MAX_NAME = 255
};

// Counts the hosts without expanding them. Null is an empty list. Fails on a malformed list.
int hostlist_count(const char *list, size_t *count, struct error *error);

// Returns false to end the walk early. `host` lasts only for the call.
typedef bool hostlist_visitor(const char *host, void *context);

// Visits each host in the list's order. Fails, having visited none, on a malformed list.
int hostlist_each(const char *list, hostlist_visitor *visit, void *context, struct error *error);

// Is offered the hosts from `first` to `last`, which differ only in the number that ends them, and
// have the same length. Returns whether it has dealt with them.
typedef bool hostlist_span_visitor(const char *first, const char *last, size_t count,
                                   void *context);

// Like hostlist_each(), but offers whole ranges first, and then halves of those that are declined.
// So the cost need not grow with the number of hosts.
int hostlist_each_span(const char *list, hostlist_span_visitor *offer, hostlist_visitor *visit,
                       void *context, struct error *error);

// Whether a well-formed list names `host`.
bool hostlist_contains(const char *list, const char *host);

// Appends the hosts as a list: sorted, without repeats, with ranges folded.
void hostlist_compress(struct strbuf *out, const char *const *hosts, size_t count);
