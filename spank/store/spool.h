// SPDX-License-Identifier: GPL-2.0-or-later
// The node's spool, where records wait on a local disk until they reach the store. Needs root.
#pragma once

#include "spank/record/record.h"
#include "spank/store/settings.h"

// Puts records in the spool, which is made if it is missing. Does not touch the store. Fails if
// any was not kept: the disk is full, or its user's share of the spool is.
int spool_add(const struct store_settings *settings, const struct record *records, size_t count,
              struct error *error);

// Moves every waiting record to the store as its owner, making the store if it is missing, and
// writes AdminComments if the settings ask for them. Returns how many it moved, or -1.
//
// This blocks for as long as the store's file system does, so a step must call it in a process
// that it can abandon. One process delivers at a time, so that a hung store holds only one: any
// other waits `wait_ms` for its turn and then fails with EWOULDBLOCK.
int spool_deliver(const struct store_settings *settings, int wait_ms, struct error *error);

// Writes records straight to the store, for when the spool would not take them. It blocks and takes
// its turn likewise. If there is no spool to lock, it locks `spare_directory`, which may be null.
int spool_bypass(const struct store_settings *settings, const struct record *records, size_t count,
                 const char *spare_directory, int wait_ms, struct error *error);

// Takes over the records that wait for any other store, as they do after dir= has been changed.
int spool_adopt_all(const struct store_settings *settings, struct error *error);

struct spool_backlog {
    size_t records;
    int64_t oldest_us; // when the earliest of them crashed
};

int spool_inspect(const struct store_settings *settings, struct spool_backlog *backlog,
                  struct error *error);

// Fails unless a record could be written to the spool now.
int spool_probe(const struct store_settings *settings, struct error *error);
