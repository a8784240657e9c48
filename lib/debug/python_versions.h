// SPDX-License-Identifier: GPL-2.0-or-later
// Where each version of CPython keeps what a traceback needs, on a 64-bit machine with the GIL. The
// offsets are from its headers: pystate.h, frameobject.h or pycore_frame.h, and code.h. A new
// version is a new row; `make check-pythons` compares each row with faulthandler.
//
// BPF programs include this file too.
#pragma once

#ifndef __bpf__
#include <stdint.h>
#endif

// How a code object maps instructions to lines.
enum python_line_table {
    PYTHON_LNOTAB,    // Objects/lnotab_notes.txt of 3.9
    PYTHON_LINETABLE, // the same file of 3.10
    PYTHON_LOCATIONS, // Objects/locations.md of 3.11
};

struct python_version {
    uint8_t minor;
    uint8_t line_table; // enum python_line_table

    // In PyThreadState. If `cframe` is not 0, `frame` is in what that points to.
    uint8_t thread_id, cframe, frame;

    // In a frame. `instruction` is a pointer if the code has `bytecode`, and otherwise an index.
    uint8_t previous, code, instruction;
    uint8_t is_entry; // a flag: C code called this frame; or 0
    uint8_t owner;    // tells the frames that only mark a call from C; or 0

    // In PyCodeObject. The function's name follows `file`.
    uint8_t file, first_line, lines, first_traceable, bytecode;
    uint8_t bytecode_object; // before 3.11, a pointer to bytes

    uint8_t ascii_text, other_text; // the sizes of a compact string's two kinds of header
};

// clang-format off
static const struct python_version python_versions[] = {
    //                     thread       frame                  code                        string
    { 6, PYTHON_LNOTAB,    152,  0, 24, 24, 32, 120,  0,  0,  96, 36, 112,   0,   0, 40, 48, 72},
    { 7, PYTHON_LNOTAB,    176,  0, 24, 24, 32, 104,  0,  0,  96, 36, 112,   0,   0, 40, 48, 72},
    { 8, PYTHON_LNOTAB,    176,  0, 24, 24, 32, 104,  0,  0, 104, 40, 120,   0,   0, 48, 48, 72},
    { 9, PYTHON_LNOTAB,    176,  0, 24, 24, 32, 104,  0,  0, 104, 40, 120,   0,   0, 48, 48, 72},
    {10, PYTHON_LINETABLE, 176,  0, 24, 24, 32,  96,  0,  0, 104, 40, 120,   0,   0, 48, 48, 72},
    {11, PYTHON_LOCATIONS, 152, 56,  8, 48, 32,  56, 68,  0, 112, 72, 136, 168, 184,  0, 48, 72},
    {12, PYTHON_LOCATIONS, 136, 56,  0,  8,  0,  56,  0, 70, 112, 68, 136, 176, 192,  0, 40, 56},
    {13, PYTHON_LOCATIONS, 152,  0, 72,  8,  0,  56,  0, 70, 112, 68, 136, 184, 200,  0, 40, 56},
    {14, PYTHON_LOCATIONS, 152,  0, 72,  8,  0,  56,  0, 74, 112, 68, 136, 192, 208,  0, 40, 56},
};
// clang-format on

#define PYTHON_VERSION_COUNT (sizeof python_versions / sizeof python_versions[0])

// These are the same in every version.
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_LENGTH = 16, // of a string, bytes, or bytecode
    PYTHON_STRING_STATE = 32,
    PYTHON_STRING_IS_COMPACT = 1 << 5,
    PYTHON_STRING_IS_ASCII = 1 << 6,
    PYTHON_BYTES_DATA = 32,
    PYTHON_TYPE_FLAGS = 168,
    PYTHON_TYPE_IS_BYTES = 1 << 27,
    PYTHON_TYPE_IS_STRING = 1 << 28,
    PYTHON_FIRST_OWNER_IN_C = 3,
    PYTHON_POINTER_TAGS = 3, // from 3.14, in a frame's pointer to its code
};

// The limits of what is read.
enum {
    PYTHON_MOST_FRAMES = 512,
    PYTHON_LONGEST_TEXT = 1024, // in characters
    PYTHON_LARGEST_LINE_TABLE = 120 * 1024,
};

// Python registers each thread's state with pthread_setspecific(), so it can be found with no
// symbol. glibc keeps such values in struct pthread, which is at the thread pointer on x86-64 and
// just before it on aarch64. The state's thread_id is the address of that same struct.
#define PYTHON_PTHREAD_BYTES 2304

static inline int python_is_own_thread_id(uint64_t id, uint64_t slot, uint64_t thread_pointer)
{
    return slot - id < PYTHON_PTHREAD_BYTES && thread_pointer - id < PYTHON_PTHREAD_BYTES;
}
