// SPDX-License-Identifier: GPL-2.0-or-later
// A layout resolved for one release and one reader: a flat list of operations for the decoder.
#pragma once

#include "lib/vector.h"
#include "validator/format/binding.h"
#include "validator/format/layout.h"

enum opcode {
    OP_SKIP,
    OP_SKIP_STRINGS,
    OP_INTEGER,
    OP_STRING,
    OP_BYTES,
    OP_BITMAP,
    OP_ARRAY,
    OP_IF,
    OP_GROUP,
    OP_LIST,
};

enum {
    PROGRAM_REGISTERS = 64
};

struct op {
    enum opcode code;
    uint32_t skip;   // bytes of unwanted fixed-size fields that come first
    uint32_t nested; // IF, GROUP, LIST: the ops after this one that belong to it
    uint32_t repeat; // SKIP_STRINGS: how many
    uint8_t width;
    uint8_t reg; // INTEGER: the register that takes the value, or 0. IF, LIST: the one to read
    const struct field *field;
    const struct binding *binding;
};

struct program {
    VECTOR(struct op) ops;
};

// With `every_field`, each field keeps an op of its own; else unwanted neighbours share one.
// `view` may be null. A table that contradicts itself or its view is a bug, and aborts.
void program_compile(struct program *program, const struct field *layout, enum release release,
                     const struct view *view, bool every_field);

void program_free(struct program *program);
