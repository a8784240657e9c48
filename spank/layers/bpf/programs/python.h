// SPDX-License-Identifier: GPL-2.0-or-later
// Copies the memory from which the analysis reads a thread's Python frames: the frames, and of each
// one's code the header, file name, function name and line table. The version is not known here, so
// any row of offsets that leads to a code object is good enough to copy by.
#pragma once

#include "lib/debug/python_versions.h"
#include "spank/layers/bpf/programs/memory.h"

#define THREAD_STATE_BYTES 184
#define FRAME_BYTES 128
#define CODE_BYTES 224
#define STRING_HEADER_BYTES 72
#define MOST_PYTHON_PAGES 64
#define FRAME_RUN 32 // squared, enough for the most frames and a marker after each
#define SLOT_RUN 36
#define SLOT_RUNS (2 * PYTHON_PTHREAD_BYTES / 8 / SLOT_RUN)

INLINE uint64_t read_user_word(uint64_t address)
{
    uint64_t word;
    bpf_probe_read_user(&word, sizeof word, (void *)address);
    return word;
}

INLINE const struct python_version *python_row(uint64_t row)
{
    OPAQUE(row);
    return &python_versions[row < PYTHON_VERSION_COUNT ? row : 0];
}

INLINE uint64_t type_flags_address(uint64_t object)
{
    return read_user_word(object + PYTHON_OBJECT_TYPE) + PYTHON_TYPE_FLAGS;
}

// The frame's code object, or 0 if it has none.
GLOBAL uint64_t find_code(uint64_t frame, uint64_t row)
{
    const struct python_version *version = python_row(row);
    const uint64_t code = read_user_word(frame + version->code) & ~(uint64_t)PYTHON_POINTER_TAGS;
    return read_user_word(type_flags_address(read_user_word(code + version->file))) &
                       PYTHON_TYPE_IS_STRING &&
                   read_user_word(type_flags_address(read_user_word(code + version->lines))) &
                       PYTHON_TYPE_IS_BYTES
               ? code
               : 0;
}

INLINE uint64_t innermost_frame_address(uint64_t state, const struct python_version *version)
{
    return (version->cframe ? read_user_word(state + version->cframe) : state) + version->frame;
}

// The innermost frame may only mark a call from C, so the next one counts too.
GLOBAL int row_fits(uint64_t slot, uint64_t thread_pointer, uint64_t row)
{
    const struct python_version *version = python_row(row);
    const uint64_t state = read_user_word(slot);
    if (!python_is_own_thread_id(read_user_word(state + version->thread_id), slot, thread_pointer))
        return 0;
    const uint64_t frame = read_user_word(innermost_frame_address(state, version));
    return frame &&
           (find_code(frame, row) || find_code(read_user_word(frame + version->previous), row));
}

// The first row that fits the thread state in `slot`, or PYTHON_VERSION_COUNT.
GLOBAL uint64_t find_row(uint64_t slot, uint64_t thread_pointer)
{
    uint64_t row = 0;
    while (row < PYTHON_VERSION_COUNT && !row_fits(slot, thread_pointer, row))
        row++;
    return row;
}

GLOBAL uint64_t find_slot_in_run(uint64_t slot, uint64_t thread_pointer)
{
    for (int i = 0; i < SLOT_RUN; i++, slot += 8) {
        char first; // a read that faults is slow, so try each pointer only once
        const uint64_t state = read_user_word(slot);
        if (state >= LOWEST_MAPPING && bpf_probe_read_user(&first, 1, (void *)state) == 0 &&
            find_row(slot, thread_pointer) < PYTHON_VERSION_COUNT)
            return slot;
    }
    return 0;
}

// The address of the pointer to a thread's state, or 0 if the thread is not running Python code.
GLOBAL uint64_t find_python_slot(uint64_t thread_pointer)
{
    uint64_t slot = 0;
    for (uint64_t i = 0; i < SLOT_RUNS && !slot; i++)
        slot = find_slot_in_run(thread_pointer - PYTHON_PTHREAD_BYTES + i * SLOT_RUN * 8,
                                thread_pointer);
    return slot;
}

INLINE void copy_string(uint64_t key, uint64_t string)
{
    const uint64_t length = read_user_word(string + PYTHON_OBJECT_LENGTH);
    const uint64_t width = read_user_word(string + PYTHON_STRING_STATE) >> 2 & 7;
    if (length <= PYTHON_LONGEST_TEXT)
        copy_object(key, string, STRING_HEADER_BYTES + (length + 1) * width);
}

// A recursion meets the same few code objects again and again.
GLOBAL int is_new_code(uint64_t key, uint64_t code)
{
    struct probe_crash *crash = find_crash(key);
    if (!crash)
        return 0;
    for (int i = 0; i < PROBE_RECENT_CODES; i++)
        if (crash->cursor.recent_codes[i] == code)
            return 0;
    crash->cursor.recent_codes[crash->cursor.code_count++ % PROBE_RECENT_CODES] = code;
    return 1;
}

GLOBAL int copy_code(uint64_t key, uint64_t code, uint64_t row)
{
    const struct python_version *version = python_row(row);
    const uint64_t file = read_user_word(code + version->file);
    const uint64_t table = read_user_word(code + version->lines);
    const uint64_t length = read_user_word(table + PYTHON_OBJECT_LENGTH);
    copy_object(key, code, CODE_BYTES);
    if (version->bytecode_object)
        copy_object(key, read_user_word(code + version->bytecode_object) + PYTHON_OBJECT_LENGTH, 8);
    copy_string(key, file);
    copy_string(key, read_user_word(code + version->file + 8));
    if (length <= PYTHON_LARGEST_LINE_TABLE)
        copy_object(key, table, PYTHON_BYTES_DATA + length + 1);
    copy_object(key, type_flags_address(file), 8);
    copy_object(key, type_flags_address(table), 8);
    return 0;
}

// What tells one call in a script from another, in any process. The row of 3.8 also fits 3.10,
// which keeps its index one word earlier.
GLOBAL uint64_t call_position(uint64_t frame, uint64_t code, uint64_t row)
{
    const struct python_version *version = python_row(row);
    const uint64_t instruction = read_user_word(frame + version->instruction);
    const uint64_t offset = version->bytecode
                                ? instruction - code
                                : instruction ^ read_user_word(frame + version->instruction - 8);
    return read_user_word(code + version->first_line) << 32 | (uint32_t)offset;
}

// Returns the frame that called it, or 0.
GLOBAL uint64_t copy_frame(uint64_t key, uint64_t frame, uint64_t row)
{
    struct probe_crash *crash = find_crash(key);
    if (!crash || crash->page_count >= crash->cursor.python_page_limit)
        return 0;
    copy_object(key, frame, FRAME_BYTES);
    const uint64_t code = find_code(frame, row);
    if (code) {
        crash->event.script_hash =
            crash->event.script_hash * 0x100000001b3 ^ call_position(frame, code, row);
        if (is_new_code(key, code))
            copy_code(key, code, row);
    }
    return read_user_word(frame + python_row(row)->previous);
}

GLOBAL uint64_t copy_frame_run(uint64_t key, uint64_t frame, uint64_t row)
{
    for (int i = 0; i < FRAME_RUN && frame; i++)
        frame = copy_frame(key, frame, row);
    return frame;
}

INLINE void copy_python_frames(struct probe_crash *crash, uint64_t key)
{
    const uint64_t slot = find_python_slot(crash->event.thread_pointer);
    if (!slot)
        return;
    const uint64_t row = find_row(slot, crash->event.thread_pointer);
    const uint64_t holder = innermost_frame_address(read_user_word(slot), python_row(row));
    crash->cursor.python_page_limit = crash->page_count + MOST_PYTHON_PAGES;
    copy_object(key, slot, 8);
    copy_object(key, read_user_word(slot), THREAD_STATE_BYTES);
    copy_object(key, holder, 8);
    uint64_t frame = read_user_word(holder);
    for (int i = 0; i < FRAME_RUN && frame; i++)
        frame = copy_frame_run(key, frame, row);
}
