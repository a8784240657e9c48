// SPDX-License-Identifier: GPL-2.0-or-later
// A layout resolved for one release and one reader: a flat list of operations for the decoder.
#pragma once

#include "lib/vector.h"
#include "validator/codec/binding.h"
#include "validator/codec/layout.h"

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

// The commonest cases, which a quick walk handles in line. Most of a pending job's record is these.
enum shortcut {
    SHORTCUT_NONE = 0,
    SHORTCUT_KEEP_8 = 1 << 0, // an integer that goes into a member of its own size
    SHORTCUT_KEEP_16 = 1 << 1,
    SHORTCUT_KEEP_32 = 1 << 2,
    SHORTCUT_KEEP_64 = 1 << 3,
    SHORTCUT_SKIP_STRINGS = 1 << 4,
    SHORTCUT_EMPTY = 1 << 5, // nothing to do if the first `width` bytes hold `empty_value`
};

enum {
    PROGRAM_REGISTERS = 64
};

struct op {
    enum opcode code;
    uint32_t skip;   // bytes of unwanted fixed-size fields that come first
    uint32_t nested; // IF, GROUP, LIST: the ops after this one that belong to it
    uint32_t repeat; // SKIP_STRINGS: how many
    uint8_t width;   // of the number that the field begins with; for ARRAY and BYTES, of each item
    uint8_t reg;     // INTEGER: the register that takes the value, or 0. IF, LIST: the one to read
    enum shortcut shortcut;
    uint32_t empty_value;
    uint32_t member_offset; // the binding's
    const struct op *next;  // the first after the nested ones
    const struct field *field;
    const struct binding *binding;
};

struct program {
    VECTOR(struct op) ops;
};

// With `every_field`, each field keeps an op of its own; else unwanted neighbours share one.
// `view` may be null. A table that contradicts itself or its view is a bug, and aborts.
void program_compile(struct program *program, const struct field *layout, release_number release,
                     const struct view *view, bool every_field);

void program_free(struct program *program);
