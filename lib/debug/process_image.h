// SPDX-License-Identifier: GPL-2.0-or-later
// What is known of a process's address space: some of its mappings, and some of its memory. It may
// come from BPF, a core or a stopped process, and may hold anything. It owns none of its parts.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/debug/mapping_access.h"

struct byte_span {
    const char *bytes; // never null; not ended by a NUL
    size_t length;
};

struct process_file {
    const char *path; // as the process saw it; never null; empty if not known
    uint64_t inode;   // 0 if not known
    int fd;           // an O_PATH descriptor of it, or -1
    uint32_t deleted;
};

#define PROCESS_NO_FILE ((struct process_file){.path = "", .fd = -1})

struct mapping {
    uint64_t start, end;
    uint64_t offset; // in the file
    uint32_t access; // enum mapping_access
    bool is_vdso;
    bool has_lost_relocations; // the addresses that the loader wrote here are gone
    int64_t unloaded_ns; // since the epoch, if this is a library's code that is no longer there
    struct process_file file;
};

struct memory_piece {
    uint64_t address;
    struct byte_span data;
};

struct process_image {
    struct process_file root; // has no descriptor if the process had our own root
    const char *container;    // the image that its root came from, or null
    struct mapping *mappings; // in any order
    size_t mapping_count;
    struct memory_piece *memory; // in any order
    size_t memory_count;
    // If set, it is asked to add a piece that holds an address, and returns whether it did.
    bool (*fetch)(void *context, uint64_t address);
    void *context;
};

// Copies bytes of the process's memory. Returns false unless the image has all of them.
bool process_image_read(const struct process_image *image, uint64_t address, void *bytes,
                        size_t length);

// The mapping that holds `address`, or null. Code comes first, then code that was unloaded, then
// data.
const struct mapping *process_image_mapping(const struct process_image *image, uint64_t address);

// Whether `address` is in a mapping that allows `access`.
bool process_image_allows(const struct process_image *image, uint64_t address,
                          enum mapping_access access);

// The path of the code that `mapping` holds, or "[vdso]". Null for data, for code with no file, and
// for a null `mapping`.
const char *mapping_code_name(const struct mapping *mapping);
