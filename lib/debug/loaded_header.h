// SPDX-License-Identifier: GPL-2.0-or-later
// What a process's own copy of the start of a program or library says. It serves when the file
// cannot be read.
#pragma once

#include "lib/debug/process_image.h"

enum {
    LOADED_HEADER_LONGEST_ID = 64 // bytes
};

// The build id of the file that `mapping` is of, in hexadecimal, for the caller to free; or null.
char *loaded_header_build_id(const struct process_image *image, const struct mapping *mapping);

// The address that the linker gave to an offset in that file. Without a header it is the offset.
uint64_t loaded_header_address(const struct process_image *image, const struct mapping *mapping,
                               uint64_t offset);

// Whether the process has another ELF header for it than `file` begins with.
bool loaded_header_differs(const struct process_image *image, const struct mapping *mapping,
                           struct byte_span file);

// A build id in hexadecimal, for the caller to free; or null if it is empty.
char *loaded_header_format_id(const unsigned char *bits, size_t length);
