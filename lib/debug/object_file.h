// SPDX-License-Identifier: GPL-2.0-or-later
// Executables and libraries. Each is opened once, at its link-time addresses, and then serves every
// process that had it mapped anywhere.
#pragma once

#include <elfutils/libdwfl.h>

#include "lib/debug/symbols.h"
#include "lib/vector.h"
#include "spank/capture/batch.h"

struct image {
    struct image *next;
    dev_t device;
    ino_t inode;
    Dwfl *session;
    Dwfl_Module *module; // null if the file is not ELF
    struct symbols symbols;
};

// All zeroes is an empty cache.
struct images {
    struct image *first;
};

// What is at an address of a process.
struct place {
    const struct batch_mapping *mapping; // null if nothing was mapped
    struct image *image;                 // null if there is no file, or it cannot be read
    uint64_t address;                    // in the image
};

struct place images_locate(struct images *images, const struct batch_crash *crash,
                           uint64_t address);

void images_free(struct images *images);

// The call frame information for an address in the image, for the caller to free, or null.
Dwarf_Frame *image_frame(const struct image *image, uint64_t address);

// Copies what the file has for an address in the image. Returns false if it has not all of it.
bool image_read(const struct image *image, uint64_t address, void *bytes, size_t length);

// In hexadecimal, for the caller to free, or null.
char *image_build_id(const struct image *image);
