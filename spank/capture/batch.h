// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a batch of snapshots, checking every length. Never exits.
#pragma once

#include <stddef.h>

#include "lib/error.h"
#include "spank/capture/snapshot.h"

// Descriptors that crashlog-watch gives its helpers, beside the batch on stdin.
#define BATCH_ANALYSES_FD 3

struct batch_bytes {
    const char *bytes; // never null; not ended by a NUL
    size_t length;
};

struct batch_file {
    const char *path; // never null; empty if not known
    uint64_t inode;
    int fd; // see struct snapshot_file
    uint32_t deleted;
};

struct batch_mapping {
    uint64_t start, end, offset;
    uint32_t access, is_vdso, has_lost_relocations;
    struct batch_file file;
};

struct batch_memory {
    uint64_t address;
    struct batch_bytes data;
};

// One snapshot with its chunks sorted out. The texts in `snapshot` end with a NUL.
struct batch_crash {
    struct snapshot snapshot;
    struct batch_file executable, directory, root;
    struct batch_bytes arguments, environment, abort_message;
    struct batch_mapping *mappings;
    size_t mapping_count;
    struct batch_memory *memory;
    size_t memory_count;
};

struct batch {
    struct snapshot_step step;
    struct batch_crash *crashes; // step.count of them
    void *storage;
};

// Reads the whole of a regular file, from its start. Call batch_free after success.
int batch_read(struct batch *batch, int fd, struct error *error);

// The same for bytes in memory, which must outlive the batch.
int batch_parse(struct batch *batch, const void *bytes, size_t length, struct error *error);

void batch_free(struct batch *batch);
