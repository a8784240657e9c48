// SPDX-License-Identifier: GPL-2.0-or-later
// A made-up Python thread in one block of memory, for the unit test and as the fuzzer's seed.
#pragma once

#include <string.h>

#include "lib/debug/python_stack.h"

enum {
    PYTHON_MEMORY_ADDRESS = 0x10000, // also the thread pointer
    PYTHON_MEMORY_FRAMES = 3,

    // Places in the block.
    AT_SLOT = 8,
    AT_STATE = 16,
    AT_CFRAME = 208,
    AT_STRING_TYPE = 224 - PYTHON_TYPE_FLAGS,
    AT_BYTES_TYPE = 232 - PYTHON_TYPE_FLAGS,
    AT_FILE = 240,
    AT_NAME = 304,
    AT_TABLE = 400,
    AT_CODE = 448,
    AT_FRAMES = 672,
    FRAME_SIZE = 128,
    PYTHON_MEMORY_BYTES = AT_FRAMES + PYTHON_MEMORY_FRAMES * FRAME_SIZE
};

static inline void put_number(char *memory, size_t at, uint64_t value, size_t length)
{
    memcpy(memory + at, &value, length);
}

static inline void put_pointer(char *memory, size_t at, size_t target)
{
    put_number(memory, at, PYTHON_MEMORY_ADDRESS + target, 8);
}

static inline void put_object(char *memory, size_t at, size_t type, size_t length)
{
    put_pointer(memory, at + PYTHON_OBJECT_TYPE, type);
    put_number(memory, at + PYTHON_OBJECT_LENGTH, length, 8);
}

// Each frame is in the function U+03C0 of a.py, which begins at line 10, and is at line 12.
static inline void python_memory_make(char *memory, const struct python_version *version)
{
    static const uint8_t tables[][4] = {[PYTHON_LNOTAB] = {2, 2, 4, 1},
                                        [PYTHON_LINETABLE] = {2, 0, 4, 2},
                                        [PYTHON_LOCATIONS] = {0x80, 0, 0xe9, 4}};
    memset(memory, 0, PYTHON_MEMORY_BYTES);
    put_pointer(memory, AT_SLOT, AT_STATE);
    put_pointer(memory, AT_STATE + version->thread_id, 0);
    if (version->cframe)
        put_pointer(memory, AT_STATE + version->cframe, AT_CFRAME);
    put_pointer(memory, (version->cframe ? AT_CFRAME : AT_STATE) + (size_t)version->frame,
                AT_FRAMES);
    put_number(memory, AT_STRING_TYPE + PYTHON_TYPE_FLAGS, PYTHON_TYPE_IS_STRING, 8);
    put_number(memory, AT_BYTES_TYPE + PYTHON_TYPE_FLAGS, PYTHON_TYPE_IS_BYTES, 8);

    put_object(memory, AT_FILE, AT_STRING_TYPE, 4);
    memory[AT_FILE + PYTHON_STRING_STATE] =
        1 << 2 | PYTHON_STRING_IS_COMPACT | PYTHON_STRING_IS_ASCII;
    memcpy(memory + AT_FILE + version->ascii_text, "a.py", 5);
    put_object(memory, AT_NAME, AT_STRING_TYPE, 1);
    memory[AT_NAME + PYTHON_STRING_STATE] = 2 << 2 | PYTHON_STRING_IS_COMPACT;
    put_number(memory, AT_NAME + version->other_text, 0x3c0, 2);
    put_object(memory, AT_TABLE, AT_BYTES_TYPE, sizeof *tables);
    memcpy(memory + AT_TABLE + PYTHON_BYTES_DATA, tables[version->line_table], sizeof *tables);

    put_object(memory, AT_CODE, 0, 6);
    put_pointer(memory, AT_CODE + version->file, AT_FILE);
    put_pointer(memory, AT_CODE + version->file + 8u, AT_NAME);
    put_pointer(memory, AT_CODE + version->lines, AT_TABLE);
    if (version->bytecode_object) // only its length is read
        put_pointer(memory, AT_CODE + version->bytecode_object, AT_CODE);
    put_number(memory, AT_CODE + version->first_line, 10, 4);
    for (size_t frame = AT_FRAMES; frame < PYTHON_MEMORY_BYTES; frame += FRAME_SIZE) {
        if (frame + FRAME_SIZE < PYTHON_MEMORY_BYTES)
            put_pointer(memory, frame + version->previous, frame + FRAME_SIZE);
        put_pointer(memory, frame + version->code, AT_CODE);
        if (version->bytecode)
            put_pointer(memory, frame + version->instruction, AT_CODE + version->bytecode + 2u);
        else
            put_number(memory, frame + version->instruction, 2, 4);
    }
}

static inline struct python_stack python_memory_read(const char *memory, size_t length,
                                                     const struct python_version *version)
{
    struct memory_piece piece = {PYTHON_MEMORY_ADDRESS, {memory, length}};
    struct python_stack stack = {0};
    python_stack_read(&stack, &(struct process_image){.memory = &piece, .memory_count = 1}, version,
                      PYTHON_MEMORY_ADDRESS);
    return stack;
}
