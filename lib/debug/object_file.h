// SPDX-License-Identifier: GPL-2.0-or-later
// Executables and libraries. Each is opened once, at its link-time addresses, and then serves every
// process that had it mapped anywhere.
#pragma once

#include <elfutils/libdwfl.h>

#include "lib/debug/process_image.h"
#include "lib/debug/symbols.h"
#include "lib/vector.h"

struct object_file {
    struct object_file *next;
    char *key; // says which file it is
    Dwfl *session;
    Dwfl_Module *module; // null if the file is not ELF
    struct symbols symbols;
};

// All zeroes is an empty cache.
struct object_cache {
    struct object_file *first;
    uint64_t unpacked_bytes; // from containers' images
    bool may_ask_servers;    // those in DEBUGINFOD_URLS; otherwise that variable is removed
};

// What is at an address of a process.
struct code_place {
    const struct mapping *mapping; // null if nothing was mapped
    struct object_file *object;    // null if there is no file, or it cannot be read
    uint64_t address;              // in the object
};

// Returns null if the file is gone, or is not ELF.
struct object_file *object_cache_open(struct object_cache *objects,
                                      const struct process_image *image,
                                      const struct process_file *file);

// The file at `path`, if it has that build id.
struct object_file *object_cache_open_path(struct object_cache *objects, const char *path,
                                           const char *build_id);

// The debug file or program with that build id, from /usr/lib/debug or a debuginfod server; or
// null.
struct object_file *object_cache_open_build_id(struct object_cache *objects, const char *build_id);

struct code_place object_cache_locate(struct object_cache *objects,
                                      const struct process_image *image, uint64_t address);

// The functions and lines at a place, or null if it has no file. It lasts until the next call.
const struct symbol_chain *code_place_symbols(const struct code_place *place);

void object_cache_free(struct object_cache *objects);

// The call frame information for an address in the object, for the caller to free, or null.
Dwarf_Frame *object_file_frame(const struct object_file *object, uint64_t address);

// Copies what the file has for an address in the object. Returns false if it has not all of it.
bool object_file_read(const struct object_file *object, uint64_t address, void *bytes,
                      size_t length);

// In hexadecimal, for the caller to free, or null.
char *object_file_build_id(const struct object_file *object);

// False if the process's memory shows that `mapping` is of another file.
bool object_file_is_loaded(const struct object_file *object, const struct process_image *image,
                           const struct mapping *mapping);
