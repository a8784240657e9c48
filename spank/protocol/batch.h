// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a batch of events, checking every length. Never exits.
#pragma once

#include <stddef.h>

#include "lib/debug/process_image.h"
#include "lib/error.h"
#include "spank/protocol/event.h"

// Descriptors that crashlog-watch gives its helpers, beside the batch on stdin.
#define BATCH_ANALYSES_FD 3

// One event with its chunks sorted out. The texts in `event` end with a NUL.
struct batch_crash {
    struct event event;
    struct process_file executable, directory, output;
    struct byte_span arguments, environment, abort_message;
    struct process_image image;
    struct event_memory_use memory_use; // zeros unless has_memory_use
    bool has_memory_use;
    struct event_activity activity;
    struct event_thread *threads; // the others
    size_t thread_count;
};

struct batch {
    struct event_step step;
    struct batch_crash *crashes; // step.count of them
    void *storage;
};

// Reads the whole of a regular file, from its start. Call batch_free after success.
int batch_read(struct batch *batch, int fd, struct error *error);

// The same for bytes in memory, which must outlive the batch.
int batch_parse(struct batch *batch, const void *bytes, size_t length, struct error *error);

void batch_free(struct batch *batch);
