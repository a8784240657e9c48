// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a thread's Python frames from a process image. It reads no variable and no argument.
#pragma once

#include "lib/debug/process_image.h"
#include "lib/debug/python_versions.h"
#include "lib/vector.h"

struct python_frame {
    char *function, *file; // in UTF-8, but for the bytes of a file's name that are not
    int line;              // or 0
    bool is_called_from_c; // the outermost frame of one call of _PyEval_EvalFrameDefault()
};

// Starts as all zeroes.
struct python_stack {
    VECTOR(struct python_frame) frames; // innermost first
    bool complete; // false if the walk met damage, missing memory or the limit on frames
};

// The row for Python 3.`minor`, or null.
const struct python_version *python_version_row(int minor);

// Finds no frames if the thread is not running Python code.
void python_stack_read(struct python_stack *stack, const struct process_image *image,
                       const struct python_version *version, uint64_t thread_pointer);

void python_stack_free(struct python_stack *stack);
