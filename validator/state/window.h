// SPDX-License-Identifier: GPL-2.0-or-later
// A file read through a sliding buffer. Not a mapping, which raises SIGBUS when a file on NFS is
// replaced under it.
#pragma once

#include "lib/error.h"
#include "validator/codec/decoder.h"

// No record that Slurm writes comes near this; a larger one is taken for damage.
enum {
    WINDOW_MAX_RECORD = 256 << 20
};

struct window {
    int fd; // not owned
    uint64_t file_size;
    uint8_t *buffer;
    size_t capacity;
    uint64_t start; // the part of the file that the buffer holds
    size_t length;
};

enum read_result {
    READ_FAILED = -1, // the system failed; see the error
    READ_DAMAGED,     // the bytes are wrong; see the fault
    READ_OK,
};

// Returns the bytes at `offset`: at least `wanted`, unless the file ends first. They last until
// the next call. Null on failure; a file that has shrunk fails with ESTALE.
const uint8_t *window_bytes(struct window *window, uint64_t offset, size_t wanted,
                            size_t *available, struct error *error);

// One record in the window.
struct record {
    uint64_t offset;
    size_t length;
    const uint8_t *bytes;
};

// Decodes the record at `offset` into `target`, as decoder_run() does, reading as much as it takes.
enum read_result window_decode(struct window *window, struct decoder *decoder, uint64_t offset,
                               void *target, struct record *record, struct fault *fault,
                               struct error *error);

void window_free(struct window *window);
