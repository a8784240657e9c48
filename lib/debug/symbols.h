// SPDX-License-Identifier: GPL-2.0-or-later
// Function, file and line for an address in one executable or library.
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "lib/vector.h"

struct symbol {
    char *function; // demangled, or null
    char *file;     // or null
    int line;       // or 0
};

// What is at one address: any inlined functions, innermost first, then the function that has them.
struct symbol_chain {
    uint64_t address;
    VECTOR(struct symbol) links; // never empty
};

struct named_address {
    const char *name;
    uint64_t address;
};

// The answers so far. Ranks crash alike, and each lookup reads a whole table. Starts as all zeroes.
struct symbols {
    VECTOR(struct symbol_chain) known;
    VECTOR(struct named_address) named;
};

// The result lasts until the next call. Without `with_lines`, debug information is not read.
const struct symbol_chain *symbols_at(struct symbols *symbols, Dwfl_Module *module,
                                      uint64_t address, bool with_lines);

// The address of a symbol that the file defines, or 0. `name` must outlive *symbols.
uint64_t symbols_find(struct symbols *symbols, Dwfl_Module *module, const char *name);

void symbols_free(struct symbols *symbols);
