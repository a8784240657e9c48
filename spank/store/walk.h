// SPDX-License-Identifier: GPL-2.0-or-later
// Finds records in a store by their names alone. The privileged reader is little more than this.
#pragma once

#include <stddef.h>

#include "spank/store/filename.h"
#include "spank/store/trust.h"

enum {
    WALK_ANY_USER = -1
};

struct walk_query {
    int64_t since_us; // inclusive
    int64_t until_us; // inclusive
    int64_t user_id;
    const uint32_t *job_ids; // of jobs or of families; with none, every job
    size_t job_count;
};

#define WALK_EVERYTHING ((struct walk_query){.until_us = INT64_MAX, .user_id = WALK_ANY_USER})

struct walk {
    int root; // from trust_open_root(); every path is relative to it
    uid_t owner;
    void (*found)(const struct walk *walk, const char *path, const struct filename_key *key);
    void (*skipped)(const struct walk *walk, const char *path, const char *reason);
    void *context;
};

// Sets the root and owner of *walk, or leaves its root at -1 if nothing was ever delivered. Root
// stays the owner to file systems, which may squash it, until it calls setfsuid(0).
int walk_open(struct walk *walk, const char *dir, struct error *error);

// Reports each record that matches, oldest first, and whatever it passes that does not belong.
// Holds the names of one day in memory.
void walk_store(const struct walk *walk, const struct walk_query *query);

// The bytes of a record that was found, for the caller to free. Gives null for one that has been
// pruned since, and for one that cannot be read or trusted, which it reports as skipped.
char *walk_read(const struct walk *walk, const char *path, size_t *length);
